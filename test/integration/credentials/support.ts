import { randomUUID } from 'node:crypto';
import { expect } from 'vitest';
import { rotationRequestKey, rotationRequestValue } from '../../../shared/domain/credentials/requests.ts';
import { resources } from '../../../shared/kube/resources.ts';
import { eventually, type Herd } from '../../support/herd.ts';
import type { TestCluster } from '../../support/test-cluster.ts';

/** The row of `pg_authid`, with the role's settings, comment and groups. */
export async function roleOf(herd: Herd, name: string) {
  const query = `
    SELECT a.*, rolconfig, shobj_description(a.oid, 'pg_authid') AS comment,
           ARRAY(SELECT pg_get_userbyid(roleid)::text FROM pg_auth_members WHERE member = a.oid ORDER BY 1) AS "memberOf"
      FROM pg_authid a JOIN pg_roles USING (oid) WHERE a.rolname = $1`;
  return (await herd.postgres.sql(query, { values: [name] }))[0];
}

export async function eventsOf(herd: Herd, cluster: TestCluster) {
  const events = await herd.kube.list(resources.Event, { namespace: cluster.namespace });
  return events
    .filter(({ involvedObject }) => involvedObject.uid === cluster.uid)
    .map((e) => `${e.reason} ${e.message}`);
}

export async function userStatus(cluster: TestCluster, name: string) {
  return (await cluster.get()).status.users?.find((user) => user.name === name);
}

/** Asks for a rotation as `pgherd rotate` does, and returns how the request ended. */
export async function requestRotation(cluster: TestCluster, user: string, { revoke = false } = {}) {
  const value = rotationRequestValue(randomUUID(), { revoke });
  await cluster.annotate({ [rotationRequestKey(user)]: value });
  return eventually(async () => {
    const status = await userStatus(cluster, user);
    expect(status?.request?.value).toBe(value);
    return status.request;
  });
}

/** Returns the new credential. */
export async function rotate(cluster: TestCluster, user: string, options?: { revoke: boolean }) {
  expect(await requestRotation(cluster, user, options)).toMatchObject({ state: 'done' });
  return cluster.credential(user);
}

/** As in the name of a dated login. */
export const daysAgo = (days: number) =>
  new Date(Date.now() - days * 86_400_000).toISOString().slice(2, 10).replaceAll('-', '');
