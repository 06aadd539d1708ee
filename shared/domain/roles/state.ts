import type { Marker } from './marker.ts';
import { type Attributes, attributeDefaults } from './model.ts';

/** Setting names are in lower case. */
export type RoleSettings = Record<string, string>;

/** From PostgreSQL 16 on, a membership exists once for each grantor, with options of its own. */
export interface Grant {
  group: string;
  member: string;
  grantor: string;
  inherit: boolean;
}

/** A role as the server has it, or as it is to be. */
export interface RoleState {
  name: string;
  attributes: Attributes;
  connectionLimit: number;
  /** Milliseconds since the epoch. Undefined for a password that does not expire. */
  validUntil: number | undefined;
  /** Null if there is no password; undefined if the administrator cannot see it. */
  verifier: string | null | undefined;
  memberOf: string[];
  /** The members that hold it WITH ADMIN OPTION. */
  admins: string[];
  /** Those with it on either side, as they were read. Empty before PostgreSQL 16. */
  grants: Grant[];
  settings: RoleSettings;
  /** Settings that hold in one database only. */
  databaseSettings: { database: string; settings: RoleSettings }[];
  /** The part of its comment that is not the marker. */
  note: string;
  marker: Marker | undefined;
}

/** Every role of a server, by name. */
export type Catalog = ReadonlyMap<string, RoleState>;

export function blankRole(name: string): RoleState {
  return {
    name,
    attributes: attributeDefaults,
    connectionLimit: -1,
    validUntil: undefined,
    verifier: null,
    memberOf: [],
    admins: [],
    grants: [],
    settings: {},
    databaseSettings: [],
    note: '',
    marker: undefined,
  };
}

export function withMarker(role: RoleState, fields: Partial<Marker>): RoleState {
  return { ...role, marker: role.marker && { ...role.marker, ...fields } };
}

export function withoutLogin(role: RoleState): RoleState {
  return { ...role, attributes: { ...role.attributes, login: false } };
}
