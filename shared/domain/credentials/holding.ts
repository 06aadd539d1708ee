import { isUtf8 } from 'node:buffer';
import { childMarkers, secretMarkers } from '../../contract/markers.ts';
import type { Live, Secret } from '../../contract/objects.ts';
import { foreignOwner } from '../apply-plan.ts';
import type { User } from '../roles/model.ts';
import { secretValue } from '../secret-data.ts';
import { textProblem } from '../sql-names.ts';
import type { Credential, Holding } from './credential.ts';
import { parseDatedLogin } from './names.ts';
import { annotationOf, hasClusterLabels, type Setting } from './secret.ts';

/** Undefined while the Secret has no password. */
export function credentialIn(secret: Secret | undefined, user: User): Credential | undefined {
  const { source } = user.credential;
  const password = secretValue(secret, source.type === 'existing' ? source.passwordKey : 'password');
  if (!password) return undefined;
  if (source.type === 'existing') return { username: user.name, password };
  return {
    username: secretValue(secret, 'username') || user.name,
    password,
    nextRotation: secretValue(secret, 'nextRotation'),
    rotatedAt: annotationOf(secret, secretMarkers.rotatedAt),
    request: annotationOf(secret, secretMarkers.request),
    revoked: annotationOf(secret, secretMarkers.revoked),
  };
}

function contentProblem(live: Live<Secret>, user: User): string | undefined {
  const { source } = user.credential;
  const key = source.type === 'existing' ? source.passwordKey : 'password';
  const bytes = Buffer.from(Object.hasOwn(live.data ?? {}, key) ? (live.data?.[key] ?? '') : '', 'base64');
  const unusable = isUtf8(bytes) ? textProblem(bytes.toString()) : 'is not UTF-8';
  if (unusable) return `has a password that ${unusable}`;

  const username = secretValue(live, 'username') || user.name;
  const isOwnLogin = username === user.name || (source.type !== 'existing' && parseDatedLogin(user.name, username));
  // A Secret with a password under another key may hold those of several users.
  if (isOwnLogin || key !== 'password') return undefined;
  return `names the user ${JSON.stringify(username)}; correct its username`;
}

/** Judges the Secret that lies where the user's belongs. A problem completes a sentence about the Secret. */
export function holdingOf(setting: Setting, user: User, live: Live<Secret> | undefined): Holding | { problem: string } {
  const { cluster } = setting;
  const existing = user.credential.source.type === 'existing';
  if (!live) return { user, live, published: undefined, keptBy: existing ? 'its supplier' : undefined };

  const manifest = annotationOf(live, childMarkers.owner);
  const foreign = existing ? undefined : foreignOwner(live, cluster);
  if (foreign && foreign === manifest) return { problem: `belongs to ${manifest}` };
  const elsewhere = live.metadata.namespace !== cluster.namespace;
  if (elsewhere && (foreign || (!manifest && !hasClusterLabels(setting, live))))
    return { problem: 'exists already, in a namespace from which this manifest may not read' };

  const problem = contentProblem(live, user);
  if (problem) return { problem };
  return { user, live, published: credentialIn(live, user), keptBy: existing ? 'its supplier' : foreign };
}
