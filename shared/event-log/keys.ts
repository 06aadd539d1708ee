/** Every Redis key of pgherd's. BullMQ's are under `queuePrefix`. */
export const keys = {
  events: 'pgherd:events',
  /** Changes with each of the watcher's appends, so that it notices a lost one, or a second watcher. */
  watcherMark: 'pgherd:watcher-mark',
  /** The last event whose jobs are enqueued. */
  dispatched: 'pgherd:dispatched',
  /** The run id of the Redis process that the dispatcher last worked with. */
  server: 'pgherd:server',
  /** Exists from an unreadable entry or ticket until the sweep that makes up for it. */
  sweepOwed: 'pgherd:sweep-owed',
  /** How many milliseconds the dispatcher's clock is ahead of that of Redis. */
  timerClock: 'pgherd:timer-clock',
  /** The fold up to a recent event, for a quick start. */
  latestSnapshot: 'pgherd:snapshot:latest',
  /** The fold of what trimming has removed: where a replay starts. */
  baseSnapshot: 'pgherd:snapshot:base',
  /** The resourceVersion of the configuration object, by which workers know to read it again. */
  configVersion: 'pgherd:config-version',
  /** A hash of each job kind's latest report. */
  reports: (uid: string) => `pgherd:reports:${uid}`,
  /** Counts how often in a row a job has made the same repairs. */
  repairs: (job: string, repairs: string) => `pgherd:repairs:${job}:${repairs}`,
  /** Exists while such a job is held back. */
  repairHold: (job: string) => `pgherd:repair-hold:${job}`,
  /** A hash of what the queues did in the few seconds from `time` on. */
  activity: (time: number) => `pgherd:activity:${time}`,
  /** A dashboard session. */
  session: (hash: string) => `pgherd:session:${hash}`,
  queuePrefix: 'pgherd:queue',
};
