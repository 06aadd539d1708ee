import { list } from '../values.ts';

/** pgherd's own keys. In an OperatorConfiguration they form the group `pgherd`. */
export const additions = {
  external_allowed_hosts: list
    .default([])
    .describe('Address ranges and host patterns that an ExternalPostgres may reach.'),
};
