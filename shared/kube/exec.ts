import { PassThrough, Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { Exec } from '@kubernetes/client-node';
import type { KubeClient } from './client.ts';

export interface ExecRequest {
  namespace: string;
  pod: string;
  container: string;
  /** Arguments reach the API server's audit log; anything secret belongs in `stdin`. */
  command: string[];
  stdin?: string;
  timeoutMs?: number;
}

/** Runs a command in a container and returns its output. A non-zero exit is thrown with the command's stderr. */
export async function execInPod(kube: KubeClient, request: ExecRequest): Promise<string> {
  const { namespace, pod, container, command, stdin, timeoutMs = 15_000 } = request;
  kube.transport.assertWritable(`run ${command[0]} in pod ${pod}`);
  const [stdout, stderr] = [new PassThrough(), new PassThrough()];
  const output = Promise.all([text(stdout), text(stderr)]);
  const input = stdin === undefined ? null : Readable.from([stdin]);
  let timer: NodeJS.Timeout | undefined;
  let hangUp = () => {};

  const failure = await new Promise<string | undefined>((resolve) => {
    timer = setTimeout(resolve, timeoutMs, `no result after ${timeoutMs / 1000} s`);
    new Exec(kube.kubeConfig)
      .exec(namespace, pod, container, command, stdout, stderr, input, false, ({ status, message }) =>
        resolve(status === 'Success' ? undefined : (message ?? 'it failed')),
      )
      .then(
        (socket) => {
          hangUp = () => socket.terminate();
          socket.on('close', () => resolve('the connection closed before it ended'));
        },
        (error: Error) => resolve(error.message),
      );
  });
  clearTimeout(timer);
  hangUp();
  stdout.end();
  stderr.end();
  const [printed, complained] = await output;
  if (failure) throw new Error(`${command[0]} in pod ${pod}: ${complained.trim() || failure}`);
  return printed;
}
