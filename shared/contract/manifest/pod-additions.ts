import { z } from 'zod';
import { textMap } from '../values.ts';

/** pgherd's own fields for the pods of a `postgresql`. */
export const podAdditions = {
  podLabels: textMap.optional().describe('Labels for the pods.'),
  podSecurity: z.enum(['restricted']).optional().describe('Make all pods pass this Pod Security level.'),
};
