import { subscribe } from 'node:diagnostics_channel';
import { Counter, Histogram } from 'prom-client';
import { timeOf } from '../../shared/contract/events.ts';
import { sqlCalls } from '../../shared/postgres/calls.ts';
import { ActivityTally, everyStep } from '../../shared/queue/activity.ts';
import type { Delivery } from '../../shared/queue/consumer.ts';
import type { Runtime } from '../../shared/runtime/service.ts';
import type { Ending } from './execute.ts';

const buckets = [0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 15, 60, 300];

/** Counts a worker's jobs for Prometheus and for the dashboard's plots. */
export function workerMetrics({ metrics, redis, signal, settings }: Runtime) {
  const registers = [metrics];
  const histogram = (name: string, help: string) =>
    new Histogram({ name, help, buckets, labelNames: ['queue'], registers });
  const outcomes = new Counter({
    name: 'pgherd_jobs_total',
    help: 'Jobs by how they ended.',
    labelNames: ['queue', 'outcome'],
    registers,
  });
  const durations = histogram('pgherd_job_duration_seconds', 'How long jobs ran.');
  const latencies = histogram('pgherd_event_to_done_seconds', 'From an event to the end of a job that it led to.');
  const sql = new Counter({
    name: 'pgherd_sql_calls_total',
    help: 'Round trips to PostgreSQL servers. One may carry many statements.',
    labelNames: ['result'],
    registers,
  });
  // A series that starts at zero lets `rate` see its first step.
  for (const queue of settings.queues) {
    for (const outcome of ['done', 'waiting', 'stalled', 'failed']) outcomes.inc({ queue, outcome }, 0);
  }
  for (const result of ['ok', 'error']) sql.inc({ result }, 0);
  subscribe(sqlCalls.name, (result) => sql.inc({ result: String(result) }));

  const tally = new ActivityTally();
  void everyStep(redis, signal, () => tally.flush(redis));

  return function countJob({ ticket, waitedMs }: Delivery, outcome: Ending['state'], durationMs: number): void {
    const queue = ticket.kind;
    outcomes.inc({ queue, outcome });
    durations.observe({ queue }, durationMs / 1000);
    // A timer's cause has no time.
    const sinceEventMs = Date.now() - timeOf(ticket.cause);
    if (outcome === 'done' && !Number.isNaN(sinceEventMs))
      latencies.observe({ queue }, Math.max(0, sinceEventMs) / 1000);
    tally.add(queue, 'jobs', 1);
    tally.add(queue, 'waitedMs', waitedMs);
    tally.add(queue, 'failures', Number(outcome === 'failed' || outcome === 'stalled'));
  };
}
