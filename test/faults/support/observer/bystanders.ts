import { isDeepStrictEqual } from 'node:util';
import { resources } from '../../../../shared/kube/resources.ts';
import type { Tenant } from '../tenant.ts';

interface Bystander {
  what: string;
  read(): Promise<unknown>;
  first: unknown;
}

/** Things that look as if they were a tenant's and are not, and the tenant's data. None of it may change. */
export class Bystanders {
  readonly #all: Bystander[] = [];

  /** The tenant must have converged. */
  async surround(tenant: Tenant) {
    const { name, spec, stack } = tenant;
    const labels = { application: 'spilo', 'cluster-name': name };
    await this.#addObject(tenant, resources.Secret, `foreign-${name}`, labels, { stringData: { note: 'mine' } });
    await this.#addObject(tenant, resources.Service, `${name}-foreign`, labels, { spec: { ports: [{ port: 80 }] } });
    if (tenant.kind === 'postgresql') {
      const claim = { spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } } };
      await this.#addObject(tenant, resources.PersistentVolumeClaim, `pgdata-${name}-0`, labels, claim);
      const key = { ...tenant.key, name: tenant.secretName('postgres') };
      return this.#add(
        `the password in ${key.name}`,
        async () => (await stack.kube.get(resources.Secret, key))?.data?.password,
      );
    }

    const role = tenant.role('dated_foreign240101');
    await stack.postgres.sql(`CREATE ROLE ${role} LOGIN PASSWORD 'theirs'`);
    await this.#add(`role ${role}`, () => stack.postgres.sql(`SELECT * FROM pg_authid WHERE rolname = '${role}'`));
    for (const [database, owner] of Object.entries(spec.databases ?? {})) {
      await stack.postgres.sql(`SET ROLE ${owner}; CREATE TABLE orders AS SELECT random() AS amount`, { database });
      await this.#add(`the data in ${database}`, () => stack.postgres.sql('TABLE orders', { database }));
    }
  }

  async changed(): Promise<string[]> {
    const changed = [];
    for (const { what, read, first } of this.#all) {
      if (!isDeepStrictEqual(await read().catch((error) => error.message), first)) changed.push(what);
    }
    return changed;
  }

  async #addObject({ stack: { kube, namespace } }: Tenant, resource, name: string, labels: object, content: object) {
    await kube.create(resource, { metadata: { namespace, name, labels }, ...content });
    await this.#add(`${resource.kind} ${name}`, async () => {
      const { metadata, spec, data } = (await kube.get(resource, { namespace, name })) ?? {};
      // A claim inherits the manifest's annotations.
      const version = resource === resources.PersistentVolumeClaim ? metadata?.uid : metadata?.resourceVersion;
      return { version, spec, data };
    });
  }

  async #add(what: string, read: Bystander['read']) {
    this.#all.push({ what, read, first: await read() });
  }
}
