import { randomUUID } from 'node:crypto';
import { createReadStream, statSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { pino } from 'pino';
import { isManifestEvent } from '../../../../shared/contract/events.ts';
import { resources } from '../../../../shared/kube/resources.ts';
import { listAndWatch } from '../../../../shared/kube/watch.ts';
import { eventually } from '../../../support/eventually.ts';
import { followHistory } from '../../../support/history.ts';
import { statementsIn } from '../../../support/postgres.ts';
import { writesSql } from '../../../support/sql-writes.ts';
import { decodeSecret } from '../../../support/test-cluster.ts';
import type { Stack } from '../stack.ts';
import type { Tenant } from '../tenant.ts';
import { Bystanders } from './bystanders.ts';
import { missingEffects } from './effects.ts';
import { Leaks } from './leaks.ts';
import { isRefused } from './logins.ts';
import { hasPlans } from './plans.ts';
import { Progress } from './progress.ts';
import { type Snapshot, takeSnapshot } from './snapshot.ts';
import { strays } from './strays.ts';
import type { Violation } from './violation.ts';

const quietMs = 400;
/** It is there to end a hung test. With six stacks on two cores, the deletions that a crash has left can take minutes. */
const patienceMs = 360_000;

/** Judges the invariants from outside: by what Kubernetes, PostgreSQL, Redis, the logs and the pages show. */
export class Observer {
  readonly #stack: Stack;
  readonly #stopping = new AbortController();
  readonly #leaks: Leaks;
  readonly #progress: Progress;
  /** Pairs of a password and a verifier that have let us in, so that a poll need not log in again. */
  readonly #proven = new Set<string>();
  readonly bystanders = new Bystanders();
  readonly violations: Violation[] = [];
  /** How many credentials were tried at the moment of their publication. */
  published = 0;

  private constructor(stack: Stack) {
    this.#stack = stack;
    this.#leaks = new Leaks(stack);
    this.#progress = new Progress(stack);
  }

  static async start(stack: Stack) {
    const observer = new Observer(stack);
    const passwords = new Map<string, string | undefined>();
    const onSecret = (secret) => {
      observer.#leaks.learn(secret);
      const { password } = decodeSecret(secret);
      if (passwords.get(secret.metadata.name) !== password) void observer.#tryPublished(secret.metadata.name);
      passwords.set(secret.metadata.name, password);
    };
    observer.#watch(resources.Secret, onSecret);
    observer.#watch(resources.Event, (event) => observer.#leaks.events.push(event));
    return observer;
  }

  stop() {
    this.#stopping.abort();
  }

  /** Tries every published credential now, converged or not. A server that is down says nothing about them. */
  async tryLogins(tenants = this.#stack.tenants) {
    for (const tenant of tenants) {
      for (const user of tenant.users) await this.#tryLogin(tenant, user);
    }
  }

  /** What keeps the servers from being as the tenants asked, at this moment. */
  async differences(tenants = this.#stack.tenants): Promise<Violation[]> {
    if (tenants.length === 0) return [];
    const snapshot = await takeSnapshot(this.#stack, tenants);
    const found: Violation[] = [];
    for (const tenant of tenants) {
      const add = (invariant, messages: string[]) =>
        found.push(...messages.map((message) => ({ invariant, tenant: tenant.name, message })));
      add('edits', missingEffects(tenant, snapshot));
      add('strays', strays(tenant, snapshot));
      add('logins', await this.#refusedLogins(tenant, snapshot));
    }
    return found;
  }

  /** Waits until there are no differences, for all tenants or `among` some. Those that outlast the limit are violations. */
  async converged({ timeout = patienceMs, among = () => this.#stack.tenants } = {}) {
    const none = async () =>
      (await this.#progress.allSayDone(among())) && (await this.differences(among())).length === 0;
    if (await eventually(none, { timeout, interval: 500 }).catch(() => false)) return true;
    const differences = await this.differences(among());
    this.violations.push(...differences);
    return differences.length === 0;
  }

  /** Waits for rest, judges all six invariants, and returns every violation so far. */
  async atRest({ timeout = patienceMs, reconcile = false } = {}) {
    // A job that a dead worker left may still run, and what it does must converge as well.
    if ((await this.converged({ timeout })) && (await this.#settled(timeout))) {
      for (const tenant of this.#stack.tenants) tenant.excused.clear();
      // Running every job once more also shows work that was left undone where no check looks.
      const { troubled } = await this.expectNoWrites(() => (reconcile ? this.reconcileAll() : sleep(quietMs)));
      if (troubled) await this.converged();
    }
    const crashed = this.#stack.processes.find(({ exitCode }) => exitCode);
    if (crashed) throw crashed.failure('has crashed by itself');
    for (const place of await this.#leaks.find()) this.#note('leaks', `${place} shows a password`);
    for (const what of await this.bystanders.changed()) this.#note('foreign', `${what} has changed`);
    return this.violations;
  }

  /** Waits until no job waits, runs, or is about to. */
  async rested(timeout = patienceMs) {
    const rests = async () => {
      if (await hasPlans(this.#stack)) return false;
      await this.#stack.idle(timeout);
      return !(await hasPlans(this.#stack));
    };
    await eventually(rests, { timeout, interval: 250 });
  }

  /** Has every job run once more, and waits for their end. */
  async reconcileAll() {
    const history = await followHistory(this.#stack.redis);
    const asked = this.#stack.tenants.filter(({ cluster }) => cluster);
    await Promise.all(asked.map((tenant) => tenant.annotate({ 'pgherd.io/reconcile': randomUUID() })));
    const allLogged = async () => {
      const logged = new Set((await history.events()).filter(isManifestEvent).map(({ cluster }) => cluster.name));
      return asked.every(({ name }) => logged.has(name));
    };
    await eventually(allLogged, { interval: 250 });
    await this.rested();
  }

  /** What pgherd writes until `meanwhile` ends is a violation. */
  async expectNoWrites(meanwhile: () => Promise<unknown>) {
    const history = await followHistory(this.#stack.redis);
    const writes = this.followWrites();
    await meanwhile();
    const made = await writes();
    // On a starved machine a job can miss a deadline, and is then right to say so.
    const troubled = (await history.jobs()).some(({ state }) => state !== 'done');
    for (const write of made) if (!(troubled && /\/(status|events)$/.test(write))) this.#note('rest', write);
    return { troubled };
  }

  /** What pgherd writes from now on, to Kubernetes and to PostgreSQL. */
  followWrites() {
    const { kubeProxy, postgres } = this.#stack;
    const calls: string[] = [];
    const start = statSync(postgres.logFile).size;
    const stop = kubeProxy.intercept(({ isWrite, method, path }) => void (isWrite && calls.push(`${method} ${path}`)));
    return async () => {
      stop();
      return [...calls, ...statementsIn(await text(createReadStream(postgres.logFile, { start }))).filter(writesSql)];
    };
  }

  #watch(resource, onObject) {
    const handler = { onListed: onObject, onListEnd() {}, onChange: (_change, object) => onObject(object) };
    const options = { log: pino({ enabled: false }), signal: this.#stopping.signal };
    void listAndWatch(this.#stack.kube, resource, { namespace: this.#stack.namespace }, handler, options);
  }

  async #settled(timeout: number) {
    try {
      await this.rested(timeout);
    } catch {
      this.#note('rest', 'the jobs never end');
      return false;
    }
    return this.converged({ timeout });
  }

  async #refusedLogins(tenant: Tenant, snapshot: Snapshot) {
    const refused = [];
    for (const user of tenant.kind === 'ExternalPostgres' ? tenant.users : []) {
      const { username, password } = decodeSecret(snapshot.Secret.get(tenant.secretName(user)));
      const role = snapshot.roles.get(username);
      const pair = `${password} ${role?.verifier} ${role?.usable}`;
      if (!password || this.#proven.has(pair)) continue;
      if (await this.#stack.postgres.canLogIn({ username, password })) this.#proven.add(pair);
      else refused.push(`the Secret of ${user} does not log in`);
    }
    return refused;
  }

  async #tryPublished(secretName: string) {
    for (const tenant of this.#stack.tenants) {
      const user = tenant.users.find((candidate) => tenant.secretName(candidate) === secretName);
      if (user && (await this.#tryLogin(tenant, user))) this.published++;
    }
  }

  /** Whether there was an answer. */
  async #tryLogin(tenant: Tenant, user: string) {
    if (tenant.kind !== 'ExternalPostgres') return false;
    const refused = await isRefused(tenant, user).catch(() => undefined);
    if (refused) this.#note('logins', `the Secret of ${user} was refused`);
    return refused !== undefined;
  }

  #note(invariant: Violation['invariant'], message: string) {
    this.violations.push({ invariant, message });
  }
}
