// Runs the commands of docker-compose.yml as plain processes, with loopback ports and folders for its hosts and volumes.
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import pg from 'pg';
import { afterAll, beforeAll, expect, inject, test } from 'vitest';
import { createKubectl } from '../../../services/sandbox/kubectl.ts';
import { reservePort } from '../../../services/sandbox/ports.ts';
import { createPostgres } from '../../../services/sandbox/postgres.ts';
import { installPrograms, run } from '../../../services/sandbox/programs.ts';
import { probeHttp, Server } from '../../../services/sandbox/server.ts';
import { eventually } from '../../support/eventually.ts';
import { pgherdBin } from '../../support/pgherd.ts';
import { scratchDirectory } from '../../support/scratch.ts';
import { decodeSecret } from '../../support/test-cluster.ts';

const bin = inject('bin');
const dir = scratchDirectory(inject('scratch')).path;
const ports = new Map<string, number>();
const servers: Server[] = [];
// biome-ignore lint/suspicious/noExplicitAny: the output of `docker compose config`
let services: Record<string, any>;

beforeAll(async () => {
  const composeBin = await installPrograms({ env: process.env, packages: ['docker-compose=5.5.1'] });
  const { stdout } = await run(join(composeBin, 'docker-compose'), ['config', '--format=json']);
  services = JSON.parse(stdout).services;
  for (const port of ['2379', '2380', '5432', '6379', '6443', '16443']) ports.set(port, await reservePort());
  symlinkSync(pgherdBin, join(dir, 'pgherd'));
}, 600_000);

afterAll(() => Promise.all(servers.map((server) => server.kill())));

function onLoopback(text: string) {
  return text
    .replace(/(?<=\/\/)(etcd|kube-apiserver|redis)(?=:)|(?<=^|host: )database$|0\.0\.0\.0/gm, '127.0.0.1')
    .replace(/\b\d+\b/g, (number) => `${ports.get(number) ?? number}`);
}

/** A function that gives a word of the service's definition as it must read outside its container. */
function translator(name: string) {
  const mounts = new Map<string, string>();
  for (const { type, source, target } of services[name].volumes) {
    const path = type === 'bind' ? join(dir, `${name}-${mounts.size}`) : join(dir, `volume-${source}`);
    if (type === 'bind') writeFileSync(path, onLoopback(readFileSync(source, 'utf8')));
    else mkdirSync(path, { recursive: true });
    mounts.set(target, path);
  }
  return (word: string) => onLoopback(word).replace(/(?<=^|=)\/[^/]+/, (top) => mounts.get(top) ?? top);
}

async function start(name: string, probe = async (_url: string) => {}) {
  const { build, image, entrypoint, command, environment = {}, working_dir } = services[name];
  const translate = translator(name);
  const imageEntrypoint = build ? ['pgherd'] : image.includes('kubectl') ? ['kubectl'] : [];
  const [program, ...args] = [...(entrypoint ?? imageEntrypoint), ...(command ?? [])].map(translate);
  // A container's own network keeps Redis private.
  if (name === 'redis') args.push('--bind', '127.0.0.1');
  const port = await reservePort();
  const env = {
    ...Object.fromEntries(Object.entries(environment).map(([key, value]) => [key, translate(`${value}`)])),
    PATH: [dir, bin, process.env.PATH].join(':'),
    HOME: dir,
    PGHERD_HTTP_PORT: `${port}`,
  };
  const server = new Server({
    name,
    command: program,
    args,
    logFile: join(dir, `${name}-${port}.log`),
    spawnOptions: { env, cwd: working_dir ? translate(working_dir) : dir },
    probe: () => probe(`http://127.0.0.1:${port}`),
  });
  servers.push(server);
  await server.spawn();
  return server;
}

async function complete(name: string) {
  const server = await start(name);
  await server.exited();
  if (server.exitCode !== 0) throw server.failure('failed');
}

/** The image's entry point initialises the server with the password in this file. */
async function startDatabase() {
  const home = join(dir, 'database');
  const passwordFile = translator('database')(services.database.environment.POSTGRES_PASSWORD_FILE);
  mkdirSync(home);
  writeFileSync(join(home, 'password'), readFileSync(passwordFile, 'utf8').trim());
  const server = await createPostgres({ bin, dir: home, settings: { port: `${ports.get('5432')}` } });
  servers.push(server);
  await server.spawn();
}

test('it publishes ports on loopback alone, and workers have nothing that --scale would collide on', () => {
  const published = Object.values(services).flatMap((service) => service.ports ?? []);
  expect(new Set(published.map((port) => port.host_ip))).toEqual(new Set(['127.0.0.1']));
  expect(services.worker).not.toHaveProperty('ports');
  expect(services.worker).not.toHaveProperty('container_name');
});

test('its services, with several workers, give the example a working login', async () => {
  await complete('credentials');
  await Promise.all([start('etcd'), start('kube-apiserver'), start('redis'), startDatabase()]);
  await complete('definitions');
  await eventually(() => complete('example'), { interval: 1000 });
  const names = ['watcher', 'dispatcher', 'dashboard', 'worker', 'worker'];
  await Promise.all(names.map(async (name) => (await start(name, (url) => probeHttp(`${url}/readyz`))).start()));

  const kubectl = createKubectl(bin, join(dir, 'volume-credentials', 'kubeconfig'));
  await eventually(() => kubectl(['wait', 'externalpostgres/shop', '--for=condition=Ready', '--timeout=0']), {
    interval: 500,
  });
  const secret = await kubectl(['get', 'secret/app.shop.credentials.externalpostgres.pgherd.io', '--output=json']);
  const client = new pg.Client(decodeSecret(JSON.parse(secret)).uri);
  await client.connect();
  expect((await client.query('SELECT current_database() AS name')).rows).toEqual([{ name: 'shop' }]);
  await client.end();
});
