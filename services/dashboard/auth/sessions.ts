import { createCipheriv, createDecipheriv, hash, randomBytes } from 'node:crypto';
import type { Redis } from 'ioredis';
import { keys } from '../../../shared/event-log/keys.ts';

export const sessionSeconds = 12 * 3600;

const algorithm = 'aes-256-gcm';
// Each key encrypts one value only, so a fixed nonce is safe.
const nonce = Buffer.alloc(12);
const tagBytes = 16;

const addressOf = (session: string) => keys.session(hash('sha256', session));

/**
 * A browser's cookie is a random key; Redis holds the Kubernetes token encrypted with it, under its hash. So neither
 * gives the token away, and a session holds on every replica of the dashboard.
 */
export async function openSession(redis: Redis, token: string): Promise<string> {
  const key = randomBytes(32);
  const cipher = createCipheriv(algorithm, key, nonce);
  const sealed = Buffer.concat([cipher.update(token), cipher.final(), cipher.getAuthTag()]);
  const session = key.toString('base64url');
  await redis.set(addressOf(session), sealed, 'EX', sessionSeconds);
  return session;
}

export async function tokenOfSession(redis: Redis, session: string): Promise<string | undefined> {
  const sealed = await redis.getBuffer(addressOf(session));
  if (!sealed) return undefined;
  const decipher = createDecipheriv(algorithm, Buffer.from(session, 'base64url'), nonce);
  decipher.setAuthTag(sealed.subarray(-tagBytes));
  return Buffer.concat([decipher.update(sealed.subarray(0, -tagBytes)), decipher.final()]).toString();
}

export async function closeSession(redis: Redis, session: string): Promise<void> {
  await redis.del(addressOf(session));
}
