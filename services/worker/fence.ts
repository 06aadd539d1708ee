import type { Live } from '../../shared/contract/objects.ts';
import { digest } from '../../shared/domain/digest.ts';
import type { Perform } from '../../shared/kube/children.ts';
import { KubeError } from '../../shared/kube/errors.ts';
import { lockMs } from '../../shared/queue/consumer.ts';

/** A lock is renewed at half its time, so a job that is younger than this still has it. */
const trustedMs = lockMs / 2;

const versionOf = (manifest: Live | undefined) => {
  const { uid, generation, deletionTimestamp } = manifest?.metadata ?? {};
  return digest([uid, generation, deletionTimestamp]);
};

/**
 * A worker that stood still may have lost its job to another, and must not undo what that one has done since, such as
 * a deletion. So an effect that comes long after the manifest was read first makes sure that it still holds.
 */
export function fenced(
  perform: Perform,
  read: { manifest: Live | undefined; at: number },
  readAgain: () => Promise<Live | undefined>,
): Perform {
  let confirmedAt = read.at;
  return async (effects, action) => {
    const now = performance.now();
    if (now - confirmedAt > trustedMs) {
      if (versionOf(await readAgain()) !== versionOf(read.manifest))
        throw new KubeError(409, 'Conflict', 'the manifest changed while the job ran');
      confirmedAt = now;
    }
    return perform(effects, action);
  };
}
