import { setTimeout as sleep } from 'node:timers/promises';
import { acceptsSecretsFrom } from '../../../shared/contract/markers.ts';
import { resources } from '../../../shared/kube/resources.ts';
import { eventually } from '../../support/eventually.ts';
import { Gate, type Victim } from './gate.ts';
import { type Stack, type StackOptions, startStack } from './stack.ts';
import type { Tenant } from './tenant.ts';

/** The victims of one kill. */
const groupSize = 16;

export interface Story {
  name: string;
  /** The tenant as it is before. It is created first, unless there is no `change`: then that is the story. */
  tenant(stack: Stack, name: string): Tenant;
  /** Gives the tenant a past, which has converged before the change. */
  prepare?(tenant: Tenant): Promise<unknown>;
  change?(tenant: Tenant): Promise<unknown>;
  /** The status is the same afterwards, or gone, so it is written only if its job catches the others midway. */
  leavesStatus?: boolean;
}

export interface Crash {
  story: Story;
  /** Undefined for a rehearsal. */
  point?: string;
}

/** Jobs that run side by side wake each other and collide more or less often, so these writes come and go. */
const occasional = [
  // A deletion's first run is always logged.
  /^Redis (?!record deletion #1$)/,
  // Another status on the way, or another try after a conflict.
  /^(PUT|PATCH|DELETE|POST secrets) .*#(?!1$)/,
  // These tell of a status on the way.
  /^POST event (Warning|Normal Ready) /,
];

/** Whether every run of the story makes this write. */
export function isCertain({ leavesStatus }: Story, point: string | undefined): boolean {
  if (!point || (leavesStatus && point.includes('/status '))) return false;
  return !occasional.some((pattern) => pattern.test(point));
}

function groupsOf<T>(items: T[]): T[][] {
  const count = Math.ceil(items.length / groupSize);
  return Array.from({ length: count }, (_, index) => items.slice(index * groupSize, (index + 1) * groupSize));
}

/** Only the worker's way to Redis leads through the gate. Each victim that is stopped keeps one of its slots. */
export async function startTheatre(context, options: StackOptions = {}) {
  const stack = await startStack(context, { ...options, processes: [], maxConnections: 200, namespaces: ['apps'] });
  const consent = { metadata: { annotations: { [acceptsSecretsFrom]: stack.namespace } } };
  await stack.kube.patch(resources.Namespace, { name: stack.namespaces.apps }, consent);
  const gate = new Gate(stack);
  const [worker] = await Promise.all([
    stack.start(['worker'], { env: { PGHERD_CONCURRENCY: String(2 * groupSize) } }),
    stack.start(['watcher', 'dispatcher'], { env: { REDIS_URL: stack.redisServer.url } }),
  ]);
  let cast = 0;

  async function untilStoppedOrDone(parts: { tenant: Tenant; victim: Victim }[]) {
    await sleep(500);
    await stack.observer.converged({
      among: () => parts.flatMap(({ tenant, victim }) => (victim.stopped ? [] : tenant)),
    });
    context.expect(stack.observer.violations).toEqual([]);
  }

  /** Kills the worker, has the observer try the credentials that it left, and starts another. */
  async function crash(tenants: Tenant[]) {
    await worker.kill();
    gate.victims.clear();
    await stack.observer.tryLogins(tenants);
    await worker.start();
  }

  /** Plays each story on a tenant of its own, up to a crash at its point. Returns the writes that each has made. */
  async function play(crashes: Crash[]) {
    const parts = crashes.map(({ story, point }) => {
      const victim: Victim = { point, writes: [], stopped: false };
      return { story, victim, tenant: story.tenant(stack, `victim${cast++}x`) };
    });
    const existing = parts.filter(({ story }) => story.change);
    for (const group of groupsOf(existing)) {
      await Promise.all(group.map(({ tenant }) => tenant.create()));
      await stack.observer.rested();
    }
    await untilStoppedOrDone(existing);
    const withPast = existing.filter(({ story }) => story.prepare);
    await Promise.all(withPast.map(({ story, tenant }) => story.prepare?.(tenant)));
    await untilStoppedOrDone(withPast);
    await stack.observer.rested();

    for (const group of groupsOf(parts)) {
      for (const { tenant, victim } of group) gate.victims.set(tenant.name, victim);
      await Promise.all(group.map(({ story, tenant }) => (story.change ? story.change(tenant) : tenant.create())));
      await untilStoppedOrDone(group);
      // Some writes, such as Events, follow the last one that the observer waits for. The test names any that never come.
      const due = group.filter(({ story, victim }) => isCertain(story, victim.point));
      await eventually(() => due.every(({ victim }) => victim.stopped)).catch(() => {});
      const crashing = group.some(({ victim }) => victim.point);
      await (crashing ? crash(group.map(({ tenant }) => tenant)) : stack.idle());
    }
    return parts;
  }

  return { stack, play };
}
