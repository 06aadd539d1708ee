import { z } from 'zod';
import { port } from '../values.ts';
import { roleFields } from './roles.ts';
import { serviceAnnotations } from './services.ts';

const name = z.string().min(1);

// The driver would take a path for a Unix socket on the operator's own machine.
const host = name.refine(
  (value) => z.regexes.hostname.test(value) || z.ipv6().safeParse(value).success,
  'must be a host name or an IP address, with no scheme, port or path',
);

const server = z.object({
  host: host.describe('Host name or IP address.'),
  port: port.default(5432).describe('TCP port.'),
  adminSecret: name.describe('Secret in this namespace with the `username` and `password` of an administrator.'),
  sslMode: z
    .enum(['disable', 'allow', 'prefer', 'require', 'verify-ca', 'verify-full'])
    .default('verify-full')
    .describe('Use of TLS, as in libpq.'),
  caSecret: name.optional().describe("Secret in this namespace whose `ca.crt` signs the server's certificate."),
  database: name.default('postgres').describe('Database to connect to for work on roles.'),
});

export const externalSpecSchema = z.object({
  server: server.describe('The server whose roles and databases pgherd manages.'),
  ...roleFields,
  serviceAnnotations,
});

export type ExternalServer = z.output<typeof server>;
export type ExternalSpec = z.output<typeof externalSpecSchema>;
