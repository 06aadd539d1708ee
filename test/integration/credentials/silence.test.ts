import { expect, onTestFinished, test } from 'vitest';
import { z } from 'zod';
import { TcpProxy } from '../../faults/support/tcp-proxy.ts';
import { useHerd } from '../../support/herd.ts';
import { followHistory } from '../../support/history.ts';

const herd = useHerd({ postgres: true });

test('a connection that vanishes in the middle of a statement is given up, and the edit then completes', async () => {
  const network = await new TcpProxy(herd.postgres.port).start();
  onTestFinished(() => network.close());
  const shop = await herd.external('shop', { server: { port: network.port } });
  await shop.ready();
  await herd.idle();
  const history = await followHistory(herd.redis);

  let struck = false;
  network.filter = async function* (sent) {
    for await (const chunk of sent) {
      yield chunk;
      if (struck || !chunk.includes('CREATE ROLE')) continue;
      // The statement has arrived and its answer never will. New connections work.
      struck = true;
      network.blackHole()();
    }
  };
  await shop.edit({ users: { clerk: [] } });

  expect(await herd.postgres.canLogIn(await shop.credential('clerk'))).toBe(true);
  const failed = (await history.jobs()).filter(({ job, state }) => job === 'user-init' && state === 'failed');
  expect(failed[0]?.report.message).toBe('the connection to the server was lost in the middle of a statement');
});

test('a statement that is merely slow is waited for', async () => {
  const recording = herd.record();
  const rows = await herd.postgres
    .reachedAs()
    .withSession('postgres', (session) =>
      session.query(z.object({ awake: z.boolean() }), 'SELECT true AS awake FROM pg_sleep(8)'),
    );
  expect(rows).toEqual([{ awake: true }]);
  expect(recording.sqlStatements(), 'the watchdog has asked').toContainEqual(expect.stringContaining('state_change'));
});
