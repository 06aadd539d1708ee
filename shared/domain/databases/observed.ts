// What the server's catalogs say about databases and what is in them.
import { z } from 'zod';

export const observedDatabaseSchema = z.object({
  name: z.string(),
  owner: z.string(),
  comment: z.string(),
  publicMayConnect: z.boolean(),
  /** Those to whom the owner has granted CONNECT. */
  mayConnect: z.array(z.string()),
});
export type ObservedDatabase = z.infer<typeof observedDatabaseSchema>;

export const observedRoleSchema = z.object({
  name: z.string(),
  /** The administrator has the role's privileges, and may give it objects. */
  assumable: z.boolean(),
});

export interface ObservedServer {
  administrator: string;
  superuser: boolean;
  version: number;
  databases: Map<string, ObservedDatabase>;
  /** Every role that exists, with whether the administrator can act for it. */
  assumable: Map<string, boolean>;
}

const grantsSchema = z.array(z.object({ grantee: z.string(), privilege: z.string() }));
export type Grants = z.infer<typeof grantsSchema>;

export const objectKindSchema = z.enum(['SCHEMAS', 'TABLES', 'SEQUENCES', 'FUNCTIONS', 'TYPES']);
export type ObjectKind = z.infer<typeof objectKindSchema>;

/** Without `grantable`, PostgreSQL answers the administrator's GRANT with a mere warning, and does nothing. */
const securable = { owner: z.string(), grantable: z.boolean(), grants: grantsSchema };

export const contentsSchema = z.object({
  schemas: z.array(z.object({ name: z.string(), ...securable })),
  defaults: z.array(
    z.object({ creator: z.string(), schema: z.string().nullable(), kind: objectKindSchema, grants: grantsSchema }),
  ),
  extensions: z.array(z.object({ name: z.string(), schema: z.string(), relocatable: z.boolean() })),
  /** Tables and sequences, in groups with equal privileges. Read only for `grantOnExisting`. */
  relations: z.array(
    z.object({ schema: z.string(), kind: z.enum(['TABLES', 'SEQUENCES']), names: z.array(z.string()), ...securable }),
  ),
});
export type Contents = z.infer<typeof contentsSchema>;

/** Read only when an extension is to be installed. */
export const installFactsSchema = z.object({
  available: z.array(z.object({ name: z.string(), fixedSchema: z.string().nullable(), requires: z.array(z.string()) })),
  /** Functions and operators of ordinary roles that are named like built-in ones. */
  lookalikes: z.array(z.object({ schema: z.string(), name: z.string() })),
});
export type InstallFacts = z.infer<typeof installFactsSchema>;

/** What a dry run assumes of a database that it has not created. */
export const newContents: Contents = {
  schemas: [{ name: 'public', owner: 'pg_database_owner', grantable: true, grants: [] }],
  defaults: [],
  extensions: [],
  relations: [],
};
