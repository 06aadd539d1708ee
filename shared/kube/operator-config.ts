import { describeProblem } from '../contract/cluster.ts';
import { type Config, defaultConfig, parseConfig } from '../contract/config/index.ts';
import type { KubeObject, Live } from '../contract/objects.ts';
import type { ConfigSource } from '../runtime/settings.ts';
import type { KubeClient } from './client.ts';
import { resources } from './resources.ts';

export type Verdict = { ok: true; config: Config; warnings: string[] } | { ok: false; message: string };

export function judgeConfig(source: ConfigSource, object: KubeObject | undefined): Verdict {
  const where = `${source.kind} ${source.namespace}/${source.name}`;
  if (!object) return { ok: false, message: `${where} does not exist` };
  const parsed = parseConfig({ ...object, kind: source.kind, apiVersion: resources[source.kind].apiVersion });
  if (!parsed.ok) return { ok: false, message: `${where}: ${parsed.problems.map(describeProblem).join('; ')}` };
  return { ok: true, config: parsed.config, warnings: parsed.warnings.map(describeProblem) };
}

/** A Secret, because the configuration may hold cloud keys; not Redis, because a restart of everything must find it. */
const lastGoodKey = (source: ConfigSource, operatorNamespace: string) => ({
  namespace: operatorNamespace,
  name: `${source.name}-last-good`,
});

export async function saveLastGood(kube: KubeClient, source: ConfigSource, operatorNamespace: string, object: Live) {
  const { metadata: _, ...content } = object;
  const data = { configuration: Buffer.from(JSON.stringify(content)).toString('base64') };
  const metadata = lastGoodKey(source, operatorNamespace);
  const stored = await kube.get(resources.Secret, metadata);
  if (stored?.data?.configuration !== data.configuration) await kube.apply(resources.Secret, { metadata, data });
}

/** The configuration in force: the source if it is valid, or else the last one that was. */
export async function loadConfig(
  kube: KubeClient,
  source: ConfigSource | undefined,
  operatorNamespace: string,
): Promise<Config> {
  if (!source) return defaultConfig;
  const verdict = judgeConfig(source, await kube.get<KubeObject>(resources[source.kind], source));
  if (verdict.ok) return verdict.config;
  const stored = (await kube.get(resources.Secret, lastGoodKey(source, operatorNamespace)))?.data?.configuration;
  const lastGood = judgeConfig(source, stored ? JSON.parse(Buffer.from(stored, 'base64').toString()) : undefined);
  if (lastGood.ok) return lastGood.config;
  throw new Error(`there is no valid configuration yet: ${verdict.message}`);
}
