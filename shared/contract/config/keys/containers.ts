import { z } from 'zod';
import { quantity, text } from '../../values.ts';
import { integer } from '../values.ts';

export const postgresPodResources = {
  default_cpu_request: quantity.optional().describe('CPU request of containers that name none.'),
  default_cpu_limit: quantity.optional().describe('CPU limit of containers that name none.'),
  default_memory_request: quantity.optional().describe('Memory request of containers that name none.'),
  default_memory_limit: quantity.optional().describe('Memory limit of containers that name none.'),
  max_cpu_request: quantity.optional().describe('Higher CPU requests are lowered to this.'),
  max_memory_request: quantity.optional().describe('Higher memory requests are lowered to this.'),
  min_cpu_limit: quantity.optional().describe('Lower CPU limits are raised to this.'),
  min_memory_limit: quantity.optional().describe('Lower memory limits are raised to this.'),
};

export const connectionPooler = {
  connection_pooler_image: text
    .default('ghcr.io/zalando/postgres-operator/pgbouncer:v2.0.1')
    .describe('PgBouncer image.'),
  connection_pooler_number_of_instances: integer(1).default(2).describe('Pods of each pooler.'),
  connection_pooler_mode: z
    .enum(['session', 'transaction'])
    .default('transaction')
    .describe('How long a client keeps a server connection.'),
  connection_pooler_max_db_connections: integer(0)
    .default(60)
    .describe('Server connections per database, shared among the pods.'),
  connection_pooler_user: text.default('pooler').describe('Role with which poolers look up passwords.'),
  connection_pooler_schema: text.default('pooler').describe('Schema of the lookup function.'),
  connection_pooler_default_cpu_request: quantity.optional().describe('CPU request of a pooler.'),
  connection_pooler_default_cpu_limit: quantity.optional().describe('CPU limit of a pooler.'),
  connection_pooler_default_memory_request: quantity.optional().describe('Memory request of a pooler.'),
  connection_pooler_default_memory_limit: quantity.optional().describe('Memory limit of a pooler.'),
};

export const scalyr = {
  scalyr_api_key: text.optional().describe('API key of the Scalyr log sidecar.'),
  scalyr_image: text.optional().describe('Its image.'),
  scalyr_server_url: text.default('https://upload.eu.scalyr.com').describe('Where it sends logs.'),
  scalyr_cpu_request: quantity.default('100m').describe('Its CPU request.'),
  scalyr_cpu_limit: quantity.default('1').describe('Its CPU limit.'),
  scalyr_memory_request: quantity.default('50Mi').describe('Its memory request.'),
  scalyr_memory_limit: quantity.default('500Mi').describe('Its memory limit.'),
};
