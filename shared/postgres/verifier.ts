import { createHmac, hash, pbkdf2, randomBytes } from 'node:crypto';
import { promisify } from 'node:util';
import type { Login } from './connect.ts';

export type Encryption = 'md5' | 'scram-sha-256';

const scramPattern = /^SCRAM-SHA-256\$(\d+):([A-Za-z0-9+/=]+)\$[A-Za-z0-9+/=]+:[A-Za-z0-9+/=]+$/;
const md5Pattern = /^md5[0-9a-f]{32}$/;
const usualIterations = 4096;
/** Any role can store a verifier of its own, and checking one must not keep a worker busy. */
const maxIterations = 200_000;

export function encryptionOf(verifier: string): Encryption | undefined {
  if (scramPattern.test(verifier)) return 'scram-sha-256';
  return md5Pattern.test(verifier) ? 'md5' : undefined;
}

/** PostgreSQL normalises a password where SASLprep accepts it, and otherwise takes it as it is. */
async function prepared(password: string): Promise<string> {
  if (/^\p{ASCII}*$/u.test(password)) return password;
  // Its tables are large, and few passwords need them.
  const { default: saslprep } = await import('@mongodb-js/saslprep');
  try {
    return saslprep(password) || password;
  } catch {
    return password;
  }
}

/** RFC 5803's form of the keys that RFC 5802 derives. */
async function scramVerifier(password: string, salt: Buffer, iterations: number): Promise<string> {
  const salted = await promisify(pbkdf2)(await prepared(password), salt, iterations, 32, 'sha256');
  const keyFor = (purpose: string) => createHmac('sha256', salted).update(purpose).digest();
  const storedKey = hash('sha256', keyFor('Client Key'), 'base64');
  return `SCRAM-SHA-256$${iterations}:${salt.toString('base64')}$${storedKey}:${keyFor('Server Key').toString('base64')}`;
}

const md5Verifier = ({ username, password }: Login) => `md5${hash('md5', password + username)}`;

/** What is sent to the server in place of the password. A password that is a verifier already passes as it is. */
export async function makeVerifier(login: Login, encryption: Encryption = 'scram-sha-256'): Promise<string> {
  if (encryptionOf(login.password)) return login.password;
  return encryption === 'md5' ? md5Verifier(login) : scramVerifier(login.password, randomBytes(16), usualIterations);
}

export async function verifierMatches(stored: string, login: Login): Promise<boolean> {
  if (encryptionOf(login.password)) return stored === login.password;
  const [, iterations, salt] = scramPattern.exec(stored) ?? [];
  if (!salt) return stored === md5Verifier(login);
  if (Number(iterations) < 1 || Number(iterations) > maxIterations) return false;
  return stored === (await scramVerifier(login.password, Buffer.from(salt, 'base64'), Number(iterations)));
}
