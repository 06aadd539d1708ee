import { beforeAll, expect, test } from 'vitest';
import { runPlan } from '../support/plan.ts';
import { useBed } from './support/bed.ts';
import type { RunningCluster } from './support/running-cluster.ts';

const bed = useBed();
let db: RunningCluster;

beforeAll(async () => {
  db = await bed.cluster('db', { users: { app: [] } });
  await db.settled();
  await bed.idle();
});

test('it reads roles and settings through the API server, and foresees restarts of PostgreSQL', async () => {
  await expect.poll(() => runPlan(bed)).toMatchObject({ code: 0, clusters: [{ changes: [], unchecked: [] }] });

  const manifest = await db.get();
  manifest.spec.users.app = ['createdb'];
  manifest.spec.postgresql = { version: '18', parameters: { max_connections: '150' } };
  const { code, stdout } = await bed.cli(['plan', '-f', '-'], { input: JSON.stringify(manifest) });
  expect(stdout).toContain('! update Patroni db: max_connections (PostgreSQL restarts)');
  expect(stdout).toContain('! upgrade PostgreSQL db: from 17 to 18');
  expect(stdout).toContain('~ update Role app: ALTER ROLE "app" CREATEDB');
  expect(code).toBe(1);
  expect(await db.sql("SELECT rolcreatedb FROM pg_roles WHERE rolname = 'app'")).toEqual([{ rolcreatedb: false }]);
});
