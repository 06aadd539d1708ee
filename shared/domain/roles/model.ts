import type { Problem } from '../../contract/cluster.ts';
import type { RemovalPolicy } from '../../contract/manifest/credential-additions.ts';

/** Highest precedence first. Of two definitions of one name, the earlier origin replaces the other whole. */
export const origins = ['system', 'pooler', 'stream', 'prepared', 'team', 'infrastructure', 'manifest'] as const;
export type Origin = (typeof origins)[number];

/** Each attribute with the value that a role has when nothing says otherwise. */
export const attributeDefaults = {
  superuser: false,
  login: false,
  createdb: false,
  createrole: false,
  inherit: true,
  replication: false,
  bypassrls: false,
};
export type Attribute = keyof typeof attributeDefaults;
export type Attributes = Record<Attribute, boolean>;
export const attributeNames = Object.keys(attributeDefaults) as Attribute[];

export interface SecretKey {
  namespace: string;
  name: string;
}

export interface Rotation {
  /** `dated` makes a new login beside the old one. `inPlace` changes the password of the role itself. */
  mode: 'dated' | 'inPlace';
  /** Undefined if the credential rotates only on request. */
  intervalMs: number | undefined;
  /** How long a replaced login goes on working. */
  overlapMs: number;
}

export type PasswordSource =
  | { type: 'generated' }
  /** From the operator's configuration. The role's Secret is a copy. */
  | { type: 'given'; password: string }
  /** From a Secret that pgherd only reads. */
  | { type: 'existing'; passwordKey: string };

export interface CredentialSpec {
  secret: SecretKey;
  source: PasswordSource;
  rotation: Rotation;
  /** The databases that would do as `dbname`, best first. */
  databases: string[];
  labels: Record<string, string>;
  annotations: Record<string, string>;
  /** Extra keys of the Secret, as templates. */
  keys: Record<string, string>;
  copyTo: string[];
}

export interface DesiredRole {
  name: string;
  origin: Origin;
  /** Only those that the definition states. */
  attributes: Partial<Attributes>;
  memberOf: string[];
  /** Holds the role WITH ADMIN OPTION, provided that it exists. */
  admin?: string;
  settings: Record<string, string>;
  connectionLimit?: number;
  /** It owns a database or a schema, or is the login of a role that does. */
  isOwner: boolean;
  /** An existing role that no manifest manages may be taken over. */
  adopt: boolean;
  /** The user's own choices, which the role remembers for the day when the manifest no longer has them. */
  onRemoval?: RemovalPolicy;
  reassignTo?: string;
  /** Undefined for a role without a password. */
  credential?: CredentialSpec;
}

export type User = DesiredRole & { credential: CredentialSpec };

export function isUser(role: DesiredRole): role is User {
  return role.credential !== undefined;
}

/** A role as one source defines it, before it is judged. */
export interface RoleDefinition {
  name: string;
  origin: Origin;
  /** Where the manifest defines it; empty for a role from elsewhere. */
  path?: Problem['path'];
  /** Such as `createdb` or `NOLOGIN`. LOGIN is implied. */
  flags: readonly string[];
  memberOf?: readonly string[];
  admin?: string;
  settings?: Record<string, string>;
  isOwner?: boolean;
  /** Present if the role has a Secret. With `password`, pgherd generates none. */
  secret?: { namespace?: string; password?: string };
  /** The databases that it belongs to. */
  databases?: string[];
}

/** Roles that the manifest does not spell out: team members and infrastructure roles. */
export interface ExtraRoles {
  definitions: RoleDefinition[];
  /** Sources that could not be read. Their roles stay as they are, instead of counting as removed. */
  unavailable: { origin: Origin; message: string }[];
  warnings?: string[];
}

export interface DesiredRoles {
  roles: DesiredRole[];
  /** Declared, but with a problem. Their roles and Secrets stay as they are. */
  held: Set<string>;
  heldOrigins: Set<Origin>;
  problems: Problem[];
  warnings: Problem[];
}
