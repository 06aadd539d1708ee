import type { ManagedCluster } from '../../contract/cluster.ts';
import type { Config } from '../../contract/config/index.ts';
import type { Sidecar } from '../../contract/embedded.ts';
import { firstDefinitions, fromField, passwordOf, variables } from './env-vars.ts';
import type { Container } from './names.ts';
import { containerResources } from './resources.ts';
import { dataMount } from './volumes.ts';

/** The manifest's sidecars, then the configuration's. Of two with one name, the first stays. */
export function sidecars(cluster: ManagedCluster, config: Config): Container[] {
  const byImage = Object.entries(config.sidecar_docker_images)
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([name, image]) => ({ name, image }));
  const complete = (sidecar: Sidecar, index: number): Container => ({
    imagePullPolicy: 'IfNotPresent',
    ...sidecar,
    name: sidecar.name || `sidecar-${index}`,
    resources: containerResources(config, sidecar.resources),
  });
  const all = [
    ...(cluster.spec.sidecars ?? []).map(complete),
    ...config.sidecars,
    ...[...byImage, ...scalyr(cluster, config)].map(complete),
  ];
  return all
    .filter((sidecar) => all.find(({ name }) => name === sidecar.name) === sidecar)
    .map((sidecar) => withDatabaseAccess(sidecar, cluster, config));
}

function withDatabaseAccess(sidecar: Container, cluster: ManagedCluster, config: Config): Container {
  const env = [
    fromField('POD_NAME', 'metadata.name'),
    fromField('POD_NAMESPACE', 'metadata.namespace'),
    ...variables({ POSTGRES_USER: config.super_username }),
    passwordOf('POSTGRES_PASSWORD', cluster, config, config.super_username),
  ];
  const data = dataMount(cluster);
  const own = sidecar.volumeMounts ?? [];
  const volumeMounts = own.some(({ mountPath }) => mountPath === data.mountPath) ? own : [...own, data];
  return { ...sidecar, env: firstDefinitions(env, sidecar.env), volumeMounts };
}

function scalyr(cluster: ManagedCluster, config: Config): Sidecar[] {
  if (!config.scalyr_api_key || !config.scalyr_image) return [];
  const env = variables({
    SCALYR_API_KEY: config.scalyr_api_key,
    SCALYR_SERVER_HOST: cluster.name,
    SCALYR_SERVER_URL: config.scalyr_server_url || undefined,
  });
  const resources = {
    requests: { cpu: config.scalyr_cpu_request, memory: config.scalyr_memory_request },
    limits: { cpu: config.scalyr_cpu_limit, memory: config.scalyr_memory_limit },
  };
  return [{ name: 'scalyr-sidecar', image: config.scalyr_image, env, resources }];
}
