import { expect, test } from 'vitest';
import { resources } from '../../shared/kube/resources.ts';
import { eventually } from '../support/herd.ts';
import { callHttp, createPerson, onManifests } from '../support/people.ts';
import { useBed } from './support/bed.ts';
import { image } from './support/images.ts';
import { patient } from './support/running-cluster.ts';

const bed = useBed();

test('pgherd switchover returns when the replica leads, and the members show everywhere', async () => {
  const db = await bed.cluster('db', { numberOfInstances: 2 });
  const { primary, members } = await db.settled();
  const candidate = members.find(({ name }) => name !== primary).name;

  const { code, stdout } = await bed.cli(['switchover', 'db', '-n', bed.namespace, '--candidate', candidate]);
  expect({ code, stdout }).toEqual({ code: 0, stdout: `postgresql/db: ${candidate} leads\n` });
  const host = (await db.pod(candidate)).status.podIP;
  expect(await db.sql('SELECT pg_is_in_recovery() AS replica', { host })).toEqual([{ replica: false }]);

  await db.settled();
  expect((await bed.cli(['status', 'db', '-n', bed.namespace])).stdout).toMatch(
    new RegExp(`${candidate} +primary +running`),
  );
  const { token } = await createPerson(bed, 'viewer', { [bed.namespace]: [onManifests('list')] });
  const fleet = async () => (await callHttp(`${bed.pgherd.url}/api/fleet`, { token })).json.items;
  await expect.poll(fleet).toMatchObject([{ members: 2 }]);
});

// The pod stands for a dashboard that runs beside the test, which takes a node that shares the test's network.
test.skipIf(process.env.PGHERD_TEST_CLUSTER === 'kubeconfig')(
  'pgherd history finds the dashboard and forwards a port to it',
  async () => {
    const namespace = bed.operatorNamespace;
    const labels = { 'app.kubernetes.io/name': 'pgherd', 'app.kubernetes.io/component': 'dashboard' };
    const container = {
      name: 'pgherd',
      image: image('pause'),
      ports: [{ name: 'http', containerPort: bed.pgherd.port }],
    };
    await bed.kube.create(resources.Pod, {
      metadata: { namespace, name: 'dashboard', labels },
      spec: { hostNetwork: true, containers: [container] },
    });
    await eventually(
      async () => (await bed.kube.get(resources.Pod, { namespace, name: 'dashboard' })).status.phase === 'Running',
      patient,
    );
    await (await bed.postgresql('idle')).ready();

    const { token, kubeconfig } = await createPerson(bed, 'on-call', {
      [bed.namespace]: [onManifests('get')],
      [namespace]: [
        { apiGroups: [''], resources: ['pods'], verbs: ['list'] },
        { apiGroups: [''], resources: ['pods/portforward'], verbs: ['get', 'create'] },
      ],
    });
    const found = { code: 0, stdout: expect.stringContaining('manifest found') };
    expect(await bed.cli(['history', 'idle', '--kubeconfig', kubeconfig])).toMatchObject(found);
    expect(await bed.cli(['history', 'idle', '-n', bed.namespace, '--token', token])).toMatchObject(found);

    const barred = await createPerson(bed, 'barred', {
      [namespace]: [{ apiGroups: [''], resources: ['pods'], verbs: ['list'] }],
    });
    const refusal = await bed.cli(['history', 'idle', '--kubeconfig', barred.kubeconfig]);
    expect(refusal).toMatchObject({ code: 1, stderr: expect.stringMatching(/the port-forward failed: .*403/) });
  },
);
