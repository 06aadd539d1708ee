export const serviceNames = ['watcher', 'dispatcher', 'worker', 'dashboard'] as const;
export type ServiceName = (typeof serviceNames)[number];
