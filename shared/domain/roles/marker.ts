import { z } from 'zod';
import { removalPolicySchema } from '../../contract/manifest/credential-additions.ts';
import { attributeNames, origins } from './model.ts';

/**
 * What pgherd remembers about a role. It is the last line of the role's comment, so it commits together with the
 * change that it records, and follows the data through failovers and restores. Every user of the server can read it.
 */
const markerSchema = z.object({
  /** `<kind>/<namespace>/<name>` of the manifest. */
  owner: z.string(),
  origin: z.enum(origins),
  /** pgherd created the role, so no attribute of it is anyone else's. */
  made: z.boolean().optional(),
  /** On a dated login: the role that it stands for. */
  loginOf: z.string().optional(),

  /** A digest of the definition that was last applied. */
  asked: z.string().optional(),
  // What pgherd set, and so takes back when the manifest stops asking for it.
  attributes: z.array(z.enum(attributeNames)).optional(),
  memberOf: z.array(z.string()).optional(),
  settings: z.array(z.string()).optional(),
  connectionLimit: z.boolean().optional(),

  onRemoval: removalPolicySchema.optional(),
  reassignTo: z.string().optional(),
  /** The policy that was applied when the role left the manifest. */
  removed: removalPolicySchema.optional(),
  /** On the renamed role of a team member who has left. */
  formerName: z.string().optional(),

  /** Unset until pgherd has seen the role's password in a Secret. */
  credential: z.enum(['published', 'replaced', 'ended']).optional(),
  replacedAt: z.iso.datetime().optional(),
  /** A keyed digest of the password that was last set or checked. */
  fingerprint: z.string().optional(),
  /** The revision of a system password that the pods have been told about. */
  revision: z.string().optional(),
  /** The latest revocation that was carried through. */
  revoked: z.string().optional(),
});
export type Marker = z.infer<typeof markerSchema>;

const markerLine = /(?:^|\n)pgherd: (\{[^\n]*\})$/;

/** Splits a role's comment into what people wrote and the marker. A damaged marker counts as people's text. */
export function parseComment(comment: string): { note: string; marker: Marker | undefined } {
  const match = markerLine.exec(comment);
  try {
    return { note: comment.slice(0, match?.index), marker: markerSchema.parse(JSON.parse(match?.[1] ?? '')) };
  } catch {
    return { note: comment, marker: undefined };
  }
}

const keyOrder = Object.keys(markerSchema.shape);

/** Equal markers give equal text. */
export function formatComment(note: string, marker: Marker | undefined): string {
  if (!marker) return note;
  const stated = Object.entries(marker).filter(([, value]) => (Array.isArray(value) ? value.length > 0 : value));
  return `${note}${note && '\n'}pgherd: ${JSON.stringify(Object.fromEntries(stated), keyOrder)}`;
}
