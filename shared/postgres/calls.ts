import { channel } from 'node:diagnostics_channel';

/** Carries `ok` or `error` for each round trip, so that a worker can count them without every caller handing it a hook. */
export const sqlCalls = channel('pgherd:sql');
