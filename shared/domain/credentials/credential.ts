import { randomBytes } from 'node:crypto';
import { z } from 'zod';
import type { Live, Secret } from '../../contract/objects.ts';
import type { User } from '../roles/model.ts';

/** A login, its password, and what is published in the same write. */
export const credentialSchema = z.object({
  username: z.string(),
  password: z.string(),
  /** RFC 3339. It is empty once rotation has been switched off, as Zalando's operator leaves it. */
  nextRotation: z.string().optional(),
  rotatedAt: z.string().optional(),
  /** The latest request for a rotation that has been met. */
  request: z.string().optional(),
  /** Names the latest revocation that was asked for. The role's marker tells whether it has been carried through. */
  revoked: z.string().optional(),
});
export type Credential = z.infer<typeof credentialSchema>;

/** A user, and what Kubernetes holds for it. */
export interface Holding {
  user: User;
  live: Live<Secret> | undefined;
  /** Without `live`, it comes from the Secret that the user had under another name. */
  published: Credential | undefined;
  /** Someone else keeps the Secret, so pgherd only reads it. */
  keptBy?: string;
}

/** A credential for a user: the published one, or one that is to take its place. */
export interface Assignment {
  holding: Holding;
  credential: Credential;
}

const passwordLength = 64;

export function generatePassword(): string {
  let password = '';
  while (password.length < passwordLength) password += randomBytes(60).toString('base64url').replace(/[-_]/g, '');
  return password.slice(0, passwordLength);
}

export function sameLogin(a: Credential | undefined, b: Credential | undefined): boolean {
  return a?.username === b?.username && a?.password === b?.password;
}
