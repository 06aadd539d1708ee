import { type Config, defaultConfig } from '../../../shared/contract/config/index.ts';
import type { Deployment, KubeObject, Live } from '../../../shared/contract/objects.ts';
import type { KubeClient } from '../../../shared/kube/client.ts';
import { unless } from '../../../shared/kube/errors.ts';
import { judgeConfig } from '../../../shared/kube/operator-config.ts';
import { resources } from '../../../shared/kube/resources.ts';
import { readSettings, type Settings } from '../../../shared/runtime/settings.ts';

export interface ConfigOptions {
  configMap?: string;
  operatorConfiguration?: string;
  operatorNamespace?: string;
}

export interface Configuration {
  config: Config;
  /** Where it comes from, for people. */
  source: string;
  warnings: string[];
}

/** Those of the two charts, and that of Zalando's plain manifests. */
const operatorLabels = ['app.kubernetes.io/name in (pgherd,postgres-operator)', 'application=postgres-operator'];

function settingsOf({ metadata, spec }: Live<Deployment>): Settings {
  const variables = (spec?.template.spec?.containers ?? []).flatMap(({ env = [] }) => env);
  const written = variables.flatMap(({ name, value }) => (value ? [[name, value]] : []));
  return readSettings({ OPERATOR_NAMESPACE: metadata.namespace, ...Object.fromEntries(written) });
}

const describe = ({ configSource: source }: Settings) => `${source?.kind} ${source?.namespace}/${source?.name}`;

/** It never picks one of several: any tenant can label a Deployment like an operator's. */
async function findInstalled(kube: KubeClient, namespace: string | undefined): Promise<Settings | undefined> {
  const lists = operatorLabels.map((labels) => unless([403], kube.list(resources.Deployment, { namespace, labels })));
  const deployments = (await Promise.all(lists)).flatMap((list) => list ?? []);
  const found = deployments.map(settingsOf).filter(({ configSource }) => configSource);
  const sources = [...new Set(found.map(describe))];
  if (sources.length <= 1) return found[0];
  const advice = 'choose with --operator-namespace, --config-map or --operator-configuration';
  throw new Error(`several operators are installed, configured by ${sources.join(' and ')}; ${advice}`);
}

/** What `pgherd run` would start with: from the options, or else the environment, or else the installed operator. */
export async function findSettings(kube: KubeClient, options: ConfigOptions, env: NodeJS.ProcessEnv) {
  const { configMap, operatorConfiguration, operatorNamespace } = options;
  const named = { CONFIG_MAP_NAME: configMap, POSTGRES_OPERATOR_CONFIGURATION_OBJECT: operatorConfiguration };
  const reference = configMap ?? operatorConfiguration;
  const home = operatorNamespace ?? (reference?.includes('/') ? reference.split('/')[0] : undefined);
  const given = readSettings({ ...env, ...(reference && named), OPERATOR_NAMESPACE: home });
  if (given.configSource) return given;
  const installed = await findInstalled(kube, operatorNamespace ?? 'pgherd');
  return installed ?? (operatorNamespace ? undefined : await findInstalled(kube, undefined)) ?? given;
}

export async function readConfiguration(kube: KubeClient, settings: Settings): Promise<Configuration> {
  const { configSource } = settings;
  if (!configSource) {
    const advice = 'name its configuration with --config-map, --operator-configuration or -f';
    return { config: defaultConfig, source: 'the defaults', warnings: [`no operator was found; ${advice}`] };
  }
  const verdict = judgeConfig(configSource, await kube.get<KubeObject>(resources[configSource.kind], configSource));
  if (!verdict.ok) throw new Error(verdict.message);
  return { config: verdict.config, source: describe(settings), warnings: verdict.warnings };
}
