import type { ExtraRoles } from './model.ts';

/**
 * Within one origin the later definition of a name counts, as with Zalando's operator. So a member of the owning team
 * who is also in a superuser team is no superuser, and a take-over promotes nobody.
 */
export function mergeExtraRoles(parts: readonly Partial<ExtraRoles>[]): Required<ExtraRoles> {
  const definitions = parts.flatMap((part) => part.definitions ?? []);
  const byName = new Map(definitions.map((definition) => [`${definition.origin}/${definition.name}`, definition]));
  return {
    definitions: [...byName.values()],
    unavailable: parts.flatMap((part) => part.unavailable ?? []),
    warnings: parts.flatMap((part) => part.warnings ?? []),
  };
}
