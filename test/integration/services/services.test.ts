import { expect, test } from 'vitest';
import { resources } from '../../../shared/kube/resources.ts';
import { eventually, useHerd } from '../../support/herd.ts';

const herd = useHerd({
  config: {
    custom_service_annotations: 'level:config,from-config:yes',
    external_allowed_hosts: '*.example.com,192.0.2.0/24',
  },
});

const hostname = 'external-dns.alpha.kubernetes.io/hostname';
const idleTimeout = 'service.beta.kubernetes.io/aws-load-balancer-connection-idle-timeout';

const key = (name) => ({ namespace: herd.namespace, name });
const service = (name) => herd.kube.get(resources.Service, key(name));
const annotationsOf = async (name) =>
  Object.fromEntries(
    Object.entries((await service(name)).metadata.annotations).filter(([key]) => !key.startsWith('pgherd.io/')),
  );

test('a cluster gets a master and a replica Service, and no load balancer unasked', async () => {
  await (await herd.postgresql('plain')).ready();
  for (const [name, role] of [
    ['plain', 'master'],
    ['plain-repl', 'replica'],
  ]) {
    const { metadata, spec } = await service(name);
    const selector = { application: 'spilo', 'cluster-name': 'plain', 'spilo-role': role };
    expect(metadata.labels).toMatchObject({ ...selector, team: 'acid' });
    expect(spec).toMatchObject({
      type: 'ClusterIP',
      selector,
      ports: [{ name: 'postgresql', port: 5432, targetPort: 5432 }],
    });
  }
});

test('annotations merge from the configuration, the manifest and the role, and follow edits', async () => {
  const db = await herd.postgresql('merged', {
    serviceAnnotations: { level: 'manifest', 'from-manifest': 'yes' },
    masterServiceAnnotations: { level: 'master' },
  });
  await db.ready();
  expect(await annotationsOf('merged')).toEqual({ level: 'master', 'from-config': 'yes', 'from-manifest': 'yes' });
  expect(await annotationsOf('merged-repl')).toEqual({
    level: 'manifest',
    'from-config': 'yes',
    'from-manifest': 'yes',
  });

  await herd.kube.patch(resources.Service, key('merged'), { metadata: { annotations: { foreign: 'stays' } } });
  await db.edit({
    serviceAnnotations: null,
    masterServiceAnnotations: null,
    replicaServiceAnnotations: { level: 'replica' },
  });
  expect(await annotationsOf('merged')).toEqual({ level: 'config', 'from-config': 'yes', foreign: 'stays' });
  expect(await annotationsOf('merged-repl')).toEqual({ level: 'replica', 'from-config': 'yes' });
});

test('a load balancer gets a hostname that cannot be overridden and a timeout that can', async () => {
  const db = await herd.postgresql('acid-lb', { enableMasterLoadBalancer: true, enableReplicaLoadBalancer: true });
  await db.ready();
  const names = `acid-lb.${herd.namespace}.db.example.com,lb.acid.db.example.com`;
  expect(await annotationsOf('acid-lb')).toMatchObject({ [hostname]: names, [idleTimeout]: '3600' });
  expect((await annotationsOf('acid-lb-repl'))[hostname]).toBe(
    `acid-lb-repl.${herd.namespace}.db.example.com,lb-repl.acid.db.example.com`,
  );
  const before = (await service('acid-lb')).spec;
  expect(before).toMatchObject({
    type: 'LoadBalancer',
    loadBalancerSourceRanges: ['127.0.0.1/32'],
    externalTrafficPolicy: 'Cluster',
  });

  await db.edit({
    allowedSourceRanges: ['192.0.2.0/24'],
    serviceAnnotations: { [hostname]: 'mine.example.com', [idleTimeout]: '60' },
  });
  expect(await annotationsOf('acid-lb')).toMatchObject({ [hostname]: names, [idleTimeout]: '60' });
  expect((await service('acid-lb')).spec).toMatchObject({
    loadBalancerSourceRanges: ['192.0.2.0/24'],
    clusterIP: before.clusterIP,
    ports: before.ports,
  });

  await db.edit({ serviceAnnotations: null });
  expect((await annotationsOf('acid-lb'))[idleTimeout]).toBe('3600');

  await db.edit({ enableMasterLoadBalancer: null });
  expect(await annotationsOf('acid-lb')).toEqual({ level: 'config', 'from-config': 'yes' });
  expect((await service('acid-lb')).spec).toMatchObject({ type: 'ClusterIP', clusterIP: before.clusterIP });
});

test('a node port beats a load balancer, and one that is taken is named in a condition', async () => {
  const db = await herd.postgresql('ports', {
    enableMasterLoadBalancer: true,
    enableMasterNodePort: true,
    masterNodePort: 30017,
  });
  await db.ready();
  expect((await service('ports')).spec).toMatchObject({ type: 'NodePort', ports: [{ nodePort: 30017 }] });
  expect(await annotationsOf('ports')).not.toHaveProperty([hostname]);

  const rival = await herd.postgresql('rival', { enableMasterNodePort: true, masterNodePort: 30017 });
  await rival.condition('ServicesReady', { status: 'False', message: expect.stringContaining('already allocated') });
  await db.edit({ masterNodePort: 30018 });
  await rival.ready();
});

test('each Service takes its own labels, annotations, port and class', async () => {
  const master = {
    labels: { tier: 'gold', 'spilo-role': 'spoofed' },
    annotations: { level: 'own' },
    port: 6432,
    loadBalancerClass: 'example.com/lb',
  };
  const db = await herd.postgresql('own', { enableMasterLoadBalancer: true, services: { master } });
  await db.ready();
  expect(await service('own')).toMatchObject({
    metadata: { labels: { tier: 'gold', 'spilo-role': 'master' }, annotations: { level: 'own' } },
    spec: { loadBalancerClass: 'example.com/lb', ports: [{ port: 6432, targetPort: 5432 }] },
  });
  expect((await service('own-repl')).metadata.labels).not.toHaveProperty('tier');

  const [{ nodePort }] = (await service('own')).spec.ports;
  await db.edit({ services: { master: { port: null, labels: null } } });
  expect((await service('own')).spec.ports).toMatchObject([{ port: 5432, nodePort }]);
  expect((await service('own')).metadata.labels).not.toHaveProperty('tier');
});

test.each([
  ['a foreign selector key', { spec: { selector: { foreign: 'key' } } }],
  ['a renumbered port', { spec: { ports: [{ name: 'postgresql', port: 1234, targetPort: 1234 }] } }],
  ['a changed type', { spec: { type: 'NodePort' } }],
  ['a removed label', { metadata: { labels: { team: null } } }],
  ['the removal of our own label', { metadata: { labels: { 'pgherd.io/cluster-uid': null } } }],
])('%s is repaired from the watch', async (title, edit) => {
  const db = await herd.postgresql(title.replaceAll(' ', '-'));
  await db.ready();
  const { metadata, spec } = await service(db.name);
  await herd.kube.patch(resources.Service, key(db.name), edit);
  await eventually(async () => {
    const repaired = await service(db.name);
    expect([repaired.metadata.labels, repaired.spec]).toEqual([metadata.labels, spec]);
  });
});

test('a deleted Service comes back', async () => {
  await (await herd.postgresql('deleted')).ready();
  const { metadata } = await service('deleted-repl');
  await herd.kube.delete(resources.Service, metadata);
  await eventually(async () => expect((await service('deleted-repl')).metadata.uid).not.toBe(metadata.uid));
});

test('a Service with another controller is left alone and named in a condition', async () => {
  const owner = {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    name: 'someone',
    uid: '00000000-0000-0000-0000-000000000001',
    controller: true,
  };
  const theirs = await herd.kube.create(resources.Service, {
    metadata: { ...key('taken'), ownerReferences: [owner] },
    spec: { ports: [{ port: 80 }] },
  });
  const db = await herd.postgresql('taken');
  await db.condition('Ready', {
    status: 'False',
    reason: 'ForeignOwner',
    message: expect.stringContaining('Service taken is controlled by Deployment/someone'),
  });
  expect(await service('taken')).toEqual(theirs);
  expect(await service('taken-repl')).toBeDefined();

  await herd.kube.delete(resources.Service, theirs.metadata);
  await db.ready();
});

test.each([
  ['v1', { [idleTimeout]: '3600' }],
  ['v2', {}],
])(
  "a load balancer from Zalando's operator %s keeps its type, address and timeout, and loses old fields",
  async (name, timeout) => {
    const body = {
      metadata: { ...key(name), annotations: { ...timeout, old: 'field' } },
      spec: {
        type: 'LoadBalancer',
        ports: [{ name: 'postgresql', port: 5432 }],
        loadBalancerSourceRanges: ['127.0.0.1/32'],
      },
    };
    const path = `/api/v1/namespaces/${herd.namespace}/services`;
    const { spec } = await herd.kube.request({
      method: 'POST',
      path,
      query: { fieldManager: 'postgres-operator' },
      body,
    });
    const db = await herd.postgresql(name, { serviceAnnotations: { old: 'field' } });
    await db.ready();
    await db.edit({ serviceAnnotations: null });
    expect((await service(name)).spec).toMatchObject({
      type: 'LoadBalancer',
      clusterIP: spec.clusterIP,
      ports: spec.ports,
    });
    expect(await annotationsOf(name)).toEqual({
      ...timeout,
      [hostname]: expect.any(String),
      level: 'config',
      'from-config': 'yes',
    });

    await db.edit({ enableMasterLoadBalancer: false });
    expect((await service(name)).spec.type).toBe('ClusterIP');
  },
);

test('an external server gets an alias for a name and a slice for an address, and never a selector', async () => {
  // The admin Secret is missing, so nothing dials these addresses.
  const server = { host: 'db.example.com', port: 6543, adminSecret: 'absent' };
  await herd.kube.create(resources.ExternalPostgres, { metadata: key('outside'), spec: { server } });
  const setHost = (host) => herd.kube.patch(resources.ExternalPostgres, key('outside'), { spec: { server: { host } } });
  const slice = () => herd.kube.get(resources.EndpointSlice, key('outside'));
  await eventually(async () =>
    expect((await service('outside')).spec).toMatchObject({ type: 'ExternalName', externalName: 'db.example.com' }),
  );

  await setHost('192.0.2.7');
  await eventually(async () =>
    expect(await slice()).toMatchObject({ endpoints: [{ addresses: ['192.0.2.7'] }], ports: [{ port: 6543 }] }),
  );
  expect((await service('outside')).spec.type).toBe('ClusterIP');

  await herd.kube.patch(resources.Service, key('outside'), { spec: { selector: { app: 'intruder' } } });
  await eventually(async () => expect((await service('outside')).spec.selector).toBeUndefined());

  await setHost('db.example.com');
  await eventually(async () => expect(await slice()).toBeUndefined());
});
