import { z } from 'zod';
import { limits } from '../../../../shared/contract/limits.ts';
import { secretValue } from '../../../../shared/domain/secret-data.ts';
import { resources } from '../../../../shared/kube/resources.ts';
import type { JobContext } from '../../job.ts';

const timeoutMs = 5000;

const teamSchema = z.object({ member: z.array(z.string()).max(limits.users).nullish() });

export async function readTeamsToken({ kube, config, operatorNamespace }: JobContext): Promise<string> {
  const { name, namespace = operatorNamespace } = config.oauth_token_secret_name;
  const secret = await kube.get(resources.Secret, { namespace, name });
  const where = `the Secret ${namespace}/${name} (oauth_token_secret_name)`;
  if (!secret) throw new Error(`${where} does not exist`);

  const token = secretValue(secret, 'read-only-token-secret')?.trim() ?? '';
  const isBearer = secretValue(secret, 'read-only-token-type')?.trim() === 'Bearer';
  // Checked here because fetch would quote a token that it cannot send in its error.
  if (!isBearer || !/^[!-~]+$/.test(token))
    throw new Error(`${where} needs "Bearer" in read-only-token-type and a token in read-only-token-secret`);
  return token;
}

/** A team that the API does not know has no members. Errors quote neither the address nor the answer. */
export async function fetchMembers(apiUrl: string, token: string, team: string): Promise<string[]> {
  const failure = (what: string) => new Error(`the Teams API, asked for team ${JSON.stringify(team)}, ${what}`);
  // No escaping keeps these from addressing another path.
  if (team === '.' || team === '..') return [];

  let response: Response;
  try {
    response = await fetch(`${apiUrl.replace(/\/+$/, '')}/teams/${encodeURIComponent(team)}`, {
      headers: { authorization: `Bearer ${token}` },
      signal: AbortSignal.timeout(timeoutMs),
    });
  } catch (error) {
    throw failure(`did not answer (${causeOf(error)}); check teams_api_url`);
  }

  const body: unknown = await response.json().catch(() => undefined);
  if (response.status === 404) return [];
  if (response.status !== 200) throw failure(`answered with status ${response.status}`);
  const parsed = teamSchema.safeParse(body);
  if (!parsed.success) throw failure(`did not answer with JSON whose "member" lists at most ${limits.users} names`);
  return parsed.data.member ?? [];
}

function causeOf(error: unknown): string {
  const { name, cause } = error as { name: string; cause?: { code?: string } };
  return name === 'TimeoutError' ? `nothing came in ${timeoutMs / 1000} s` : (cause?.code ?? 'the address is unusable');
}
