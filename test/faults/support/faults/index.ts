import type { Fault } from './fault.ts';
import { kubernetesFaults } from './kubernetes.ts';
import { postgresFaults } from './postgres.ts';
import { processFaults } from './processes.ts';
import { redisFaults } from './redis.ts';

/** The first two tenants get no random edits, which would fail while their manifests are gone. */
export const recreatedTenants = 2;

const recreation: Fault = {
  name: 'manifest deleted and recreated',
  target: 'manifests',
  async inflict({ tenants }, { lasting, random }) {
    const tenant = random.pick(tenants.slice(0, recreatedTenants));
    await tenant.delete({ force: true });
    if (random.below(2) === 0) await lasting();
    await tenant.create();
  },
};

export const faults = [...processFaults, ...redisFaults, ...kubernetesFaults, ...postgresFaults, recreation];
