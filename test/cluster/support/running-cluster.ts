import pg from 'pg';
import { expect } from 'vitest';
import type { ClusterStatus, Condition } from '../../../shared/contract/status.ts';
import type { KubeClient } from '../../../shared/kube/client.ts';
import { resources } from '../../../shared/kube/resources.ts';
import { eventually } from '../../support/eventually.ts';
import type { Login } from '../../support/postgres.ts';
import { TestCluster } from '../../support/test-cluster.ts';

export interface Target {
  /** A user, whose Secret is read at each connection, or a login. The superuser by default. */
  as?: string | Login;
  database?: string;
  /** A Service's name. The primary's by default. */
  service?: string;
  /** An address, instead of a Service. */
  host?: string;
  connectMs?: number;
}

/** Pods start slowly on a loaded machine. */
export const patient = { timeout: 360_000, interval: 200 };

/** For those who try again: a Service may lead to a pod that will never answer. */
export const hasty = { connectMs: 2000 };

/** A manifest that has pods, reached as an application would: by Service name, with a Secret. */
export class RunningCluster extends TestCluster {
  readonly #kube: KubeClient;

  constructor(kube: KubeClient, manifest: TestCluster) {
    super(kube, 'postgresql', { ...manifest, resourceVersion: '' });
    this.#kube = kube;
  }

  /** An open connection, which the caller ends. */
  async connect({
    as = 'postgres',
    database = 'postgres',
    service = this.name,
    host,
    connectMs = 15_000,
  }: Target = {}) {
    const { username, password } = typeof as === 'string' ? await this.credential(as) : as;
    const client = new pg.Client({
      host: host ?? `${service}.${this.namespace}.svc.cluster.local`,
      user: username,
      password,
      database,
      ssl: { rejectUnauthorized: false },
      connectionTimeoutMillis: connectMs,
      query_timeout: 10_000,
    });
    // A failover ends connections.
    client.on('error', () => {});
    await client.connect();
    return client;
  }

  /** The rows of the last statement. It tries once. */
  async sql(statement: string, target?: Target) {
    const client = await this.connect(target);
    try {
      return [await client.query(statement)].flat().at(-1)?.rows ?? [];
    } finally {
      await client.end();
    }
  }

  /** Like `sql`, but retried until it succeeds: a Service follows its pods with a delay. */
  eventualSql(statement: string, target?: Target) {
    return eventually(() => this.sql(statement, { ...hasty, ...target }), patient);
  }

  override condition(type: string, expected: Partial<Condition> = {}) {
    return super.condition(type, expected, patient);
  }

  async status() {
    return ((await this.get()).status ?? {}) as ClusterStatus;
  }

  pods() {
    const labels = { application: 'spilo', 'cluster-name': this.name };
    return this.#kube.list(resources.Pod, { namespace: this.namespace, labels });
  }

  async podUids() {
    return (await this.pods()).map((pod) => pod.metadata.uid);
  }

  async pod(name: string) {
    const pod = (await this.pods()).find(({ metadata }) => metadata.name === name);
    if (!pod) throw new Error(`there is no pod ${name}`);
    return pod;
  }

  /** Each promotion starts a new timeline. */
  async timeline() {
    const [row] = await this.eventualSql('SELECT left(pg_walfile_name(pg_current_wal_lsn()), 8) AS hex');
    return Number.parseInt(row.hex, 16);
  }

  /** A setting as each pod has it, asked at the pods' own addresses. */
  async setting(name: string) {
    const ask = (host?: string) => this.sql(`SELECT current_setting('${name}') AS value`, { host });
    return Promise.all((await this.pods()).map(async (pod) => (await ask(pod.status?.podIP))[0].value));
  }

  /** Asks for a switchover and waits for its end. */
  async switchOver(request: string) {
    await this.annotate({ 'pgherd.io/switchover': request });
    const ended = { request, state: expect.stringMatching(/done|refused/) };
    await eventually(async () => expect((await this.status()).switchover).toMatchObject(ended), patient);
    return this.settled();
  }

  /** The first pod wins the bootstrap only by its head start, which a slow machine can take from it. */
  async ledByFirstPod() {
    const first = `${this.name}-0`;
    if ((await this.settled()).primary !== first) await this.switchOver(`start/${first}`);
  }

  /** Waits until the present generation is Ready and every member is up to date and streaming. */
  settled() {
    return eventually(async () => {
      const { metadata, status } = await this.get();
      const { conditions, ...details } = status as ClusterStatus;
      const isTrue = (type: string) => expect.objectContaining({ type, status: 'True' });
      const open = conditions?.filter((condition) => condition.reason !== 'Reconciled');
      const context = `${this.name}, whose status is ${JSON.stringify({ open, ...details })}`;
      expect(details.observedGeneration, context).toBe(metadata.generation);
      expect(conditions, context).toEqual(expect.arrayContaining([isTrue('Ready'), isTrue('WorkloadReady')]));
      return details;
    }, patient);
  }

  /** Waits until each of these pods has a successor and the cluster has settled. */
  async rolled(uids: string[]) {
    await eventually(async () => {
      const successors = (await this.podUids()).filter((uid) => !uids.includes(uid));
      expect(successors, JSON.stringify(await this.status())).toHaveLength(uids.length);
    }, patient);
    return this.settled();
  }
}
