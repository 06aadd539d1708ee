/** In the order in which they deserve attention. Apart from the schemas, so that `--help` and the pages need no zod. */
export const clusterStates = ['Failing', 'Degraded', 'Progressing', 'Deleting', 'Paused', 'Ready'] as const;
export type ClusterState = (typeof clusterStates)[number];
