import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { loopback } from './ports.ts';
import { run } from './programs.ts';

export interface Certificates {
  caFile: string;
  certFile: string;
  keyFile: string;
}

const newKey = ['req', '-x509', '-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-noenc', '-days', '3650'];

/** A private authority and its certificate for `localhost` and 127.0.0.1. Those already in `dir` are kept. */
export async function createCertificates(bin: string, dir: string): Promise<Certificates> {
  const files = { caFile: join(dir, 'ca.crt'), certFile: join(dir, 'server.crt'), keyFile: join(dir, 'server.key') };
  if (existsSync(files.certFile)) return files;

  await mkdir(dir, { recursive: true });
  const caKeyFile = join(dir, 'ca.key');
  await run(join(bin, 'openssl'), [
    ...newKey,
    ...['-keyout', caKeyFile, '-out', files.caFile, '-subj', '/CN=pgherd sandbox'],
    ...['-addext', 'keyUsage=critical,keyCertSign'],
  ]);
  await run(join(bin, 'openssl'), [
    ...newKey,
    ...['-keyout', files.keyFile, '-out', files.certFile, '-subj', '/CN=localhost'],
    ...['-CA', files.caFile, '-CAkey', caKeyFile],
    ...['-addext', 'basicConstraints=CA:FALSE', '-addext', `subjectAltName=DNS:localhost,IP:${loopback}`],
  ]);
  return files;
}
