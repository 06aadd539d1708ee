import { z } from 'zod';
import { isMap } from './outline.ts';
import { parseWritten } from './parse.ts';
import { textList } from './values.ts';

const byTeam = z.record(z.string(), textList).default({});

export const teamSpecSchema = z.object({
  additionalMembers: byTeam.describe("For each team, further people who get a role in the team's clusters."),
  additionalTeams: byTeam.describe('For each team, further teams whose members do.'),
  additionalSuperuserTeams: byTeam.describe('For each team, teams whose members become superusers there.'),
});

export type TeamSpec = z.output<typeof teamSpecSchema>;

const teamSchema = z.object({ spec: teamSpecSchema });

export function parseTeam(raw: unknown) {
  return parseWritten(teamSchema, { spec: isMap(raw) ? raw.spec : undefined });
}
