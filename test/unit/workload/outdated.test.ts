import { describe, expect, test } from 'vitest';
import { adoptedStamp, formatStamp, stampMark, whyOutdated } from '../../../shared/domain/workload/pod-stamp.ts';
import { podVersion } from '../../../shared/domain/workload/version.ts';
import { build, clusterWith, configWith, membersOf, minutesAgo, now } from './fixtures.ts';

const judge = (pod, wanted, options = {}) =>
  whyOutdated(pod, { wanted, live: pod, lazyImage: false, idle: false, ...options });
const withParameters = (parameters) => ({ postgresql: { version: '17', parameters } });
const sidecar = (fields = {}) => ({ sidecars: [{ name: 'agent', image: 'agent:1', ...fields }] });

describe('an edit', () => {
  test.each([
    [{}, { dockerImage: 'spilo:2' }, 'the image changed'],
    [{}, { env: [{ name: 'TOKEN', value: 'secret' }] }, 'the environment (TOKEN) changed'],
    [{ env: [{ name: 'TOKEN', value: 'secret' }] }, {}, 'the environment (TOKEN) changed'],
    [{}, withParameters({ shared_buffers: '1GB' }), 'the environment (SPILO_CONFIGURATION) changed'],
    [{}, { patroni: { pg_hba: ['local all all trust'] } }, 'the environment (SPILO_CONFIGURATION) changed'],
    [{}, sidecar(), 'the list of containers changed'],
    [sidecar({ command: ['a'] }), sidecar({ command: ['b'] }), "a container's command or options changed"],
    [{ tolerations: [{ key: 'a' }] }, { tolerations: [{ key: 'b' }] }, 'the tolerations or scheduler changed'],
    [{}, { enableShmVolume: false }, 'the volume mounts and the volumes changed'],
    [{}, { resources: { limits: { cpu: '1' } }, spiloFSGroup: 103 }, 'the resources and the security context changed'],
    [
      { resources: { limits: { cpu: '1', memory: '1.5Gi' } } },
      { resources: { limits: { cpu: '1000m', memory: '1536Mi' } } },
      undefined,
    ],
    [{}, { ...withParameters({ max_connections: '500' }), patroni: { ttl: 60 } }, undefined],
    [{}, { teamId: 'other', podLabels: { a: 'b' }, podAnnotations: { c: 'd' }, numberOfInstances: 5 }, undefined],
    [{ clone: { cluster: 'source' } }, {}, undefined],
  ])('from %j to %j: %s', (before, after, expected) => {
    const config = { enable_pod_antiaffinity: true };
    expect(judge(build(before, config).template, build(after, config).template)).toBe(expected);
  });

  test('that could wait does replace a pod that serves nobody', () => {
    const [pod, wanted] = [build({ clone: { cluster: 'typo' } }).template, build({ dockerImage: 'spilo:2' }).template];
    expect(judge(pod, wanted, { lazyImage: true })).toBeUndefined();
    expect(judge(pod, wanted, { lazyImage: true, idle: true })).toBe('the image and the bootstrap settings changed');
  });
});

test('a changed system password outdates pods; a Secret that then goes missing does not', () => {
  const pod = build().template;
  const rotated = build({}, {}, { existing: pod, passwordChanges: { replication: minutesAgo(1) } }).template;
  expect(judge(pod, rotated)).toBe('the replication password changed');
  expect(judge(rotated, build({}, {}, { existing: rotated }).template)).toBeUndefined();
});

test("kubectl rollout restart and Zalando's flag ask for new pods", () => {
  const annotated = (annotations) => {
    const { template } = build();
    Object.assign(template.metadata.annotations, annotations);
    return template;
  };
  const wanted = build().template;
  const live = annotated({ 'kubectl.kubernetes.io/restartedAt': 'noon' });
  expect(judge(wanted, wanted, { live })).toContain('rollout restart');
  expect(judge(live, wanted, { live })).toBeUndefined();
  expect(judge(annotated({ 'zalando-postgres-operator-rolling-update-required': 'true' }), wanted)).toContain(
    'annotation',
  );
});

describe("a pod of Zalando's operator", () => {
  function judgeAdopted(made, manifest, { podImage, facts, ...options } = {}) {
    const live = { ...build(made).template, metadata: {} };
    const pod = { metadata: { creationTimestamp: minutesAgo(10) }, spec: structuredClone(live.spec) };
    pod.spec.containers[0].image = podImage ?? pod.spec.containers[0].image;
    const wanted = build(manifest, {}, { existing: live, ...facts }).template;
    pod.metadata.annotations = { [stampMark]: formatStamp(adoptedStamp(pod, { live, wanted })) };
    return judge(pod, wanted, { live, ...options });
  }

  test.each([
    ['a command', sidecar({ command: ['a'] }), sidecar({ command: ['b'] })],
    ['a toleration', { tolerations: [{ key: 'a' }] }, { tolerations: [{ key: 'b' }] }],
    ['a limit without requests', { resources: { limits: { cpu: '1' } } }, { resources: { limits: { cpu: '2' } } }],
    ['enableShmVolume', {}, { enableShmVolume: false }],
    ["a sidecar's further fields", sidecar(), sidecar({ securityContext: { runAsUser: 5 }, args: ['x'] })],
  ])('stays although that operator overlooked %s', (_, made, manifest) => {
    expect(judgeAdopted(made, manifest)).toBeUndefined();
  });

  test('goes where that operator would have replaced it', () => {
    expect(judgeAdopted({}, { env: [{ name: 'NEW', value: '1' }] })).toBe('the environment (NEW) changed');
    expect(judgeAdopted({}, {}, { podImage: 'spilo:0' })).toBe('the image changed');
    expect(judgeAdopted({}, {}, { podImage: 'spilo:0', lazyImage: true })).toBeUndefined();
  });

  test('goes if a system password changed after it started', () => {
    const changed = (minutes) => ({ facts: { passwordChanges: { superuser: minutesAgo(minutes) } } });
    expect(judgeAdopted({}, {}, changed(20))).toBeUndefined();
    expect(judgeAdopted({}, {}, changed(5))).toBe("the superuser's password changed");
  });

  test('gets an overlooked field once that is edited', () => {
    const takenOver = build(sidecar({ args: ['x'] }), {}, { existing: { ...build(sidecar()).template, metadata: {} } });
    const argsAfter = (args) =>
      build(sidecar({ args }), {}, { existing: takenOver.template }).template.spec.containers[1].args;
    expect(takenOver.warnings).toEqual([expect.stringContaining('sidecars[0].args')]);
    expect([argsAfter(['x']), argsAfter(['y'])]).toEqual([undefined, ['y']]);
  });
});

test.each([
  ['18', '17', [], '18'],
  ['18', '17', ['01:00-02:00'], '17'],
  ['16', '17', [], '17'],
  ['17', '18', ['01:00-02:00'], '17'],
])(
  'version %s, for pods that were told %s and hold 17, with windows %j, is passed on as %s',
  (version, told, windows, expected) => {
    for (const config of [{}, { enable_pgversion_env_var: false }]) {
      const facts = { existing: build({}, config, { version: told }).template, members: membersOf(['leader']), now };
      expect(
        podVersion(clusterWith({ postgresql: { version }, maintenanceWindows: windows }), configWith(config), facts),
      ).toBe(expected);
    }
  },
);
