import type { Fault } from './fault.ts';

const target = 'PostgreSQL';

export const postgresFaults: Fault[] = [
  {
    name: 'PostgreSQL crashed',
    target,
    async inflict({ postgres }, { lasting }) {
      await postgres.kill();
      await lasting();
      await postgres.start();
    },
  },
  {
    name: 'PostgreSQL read-only',
    target,
    async inflict({ postgres }, { lasting }) {
      const session = await postgres.connect();
      const setReadOnly = async (value: string) => {
        await session.query(`ALTER SYSTEM SET default_transaction_read_only = ${value}`);
        await session.query('SELECT pg_reload_conf()');
      };
      await session.query('SET default_transaction_read_only = off');
      await setReadOnly('on');
      await lasting();
      await setReadOnly('off');
      await session.end();
    },
  },
  {
    name: 'PostgreSQL out of connections',
    target,
    async inflict({ postgres }, { lasting }) {
      const sessions = [];
      let ended = false;
      const waiting = lasting().then(() => {
        ended = true;
      });
      // Each connection that pgherd gives up is taken too.
      while (!ended) sessions.push(await postgres.connect().catch(() => Promise.race([waiting, lasting()])));
      await Promise.all(sessions.map((session) => session?.end()));
    },
  },
  {
    name: 'PostgreSQL holds a lock on the roles',
    target,
    async inflict({ postgres }, { lasting }) {
      const session = await postgres.connect();
      await session.query('BEGIN; LOCK pg_authid IN SHARE MODE');
      await lasting();
      await lasting();
      await session.end();
    },
  },
  {
    name: 'PostgreSQL stalled',
    target,
    async inflict({ networks }, { lasting }) {
      const resume = networks.postgres.stall();
      await lasting();
      await lasting();
      resume();
    },
  },
  {
    name: 'PostgreSQL connections black-holed',
    target,
    async inflict({ networks }, { lasting }) {
      const heal = networks.postgres.blackHole();
      await lasting();
      heal();
    },
  },
];
