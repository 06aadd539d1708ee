import type { FastifyInstance, FastifyRequest } from 'fastify';
import { actionSchema, type ClusterAnswer } from '../../../shared/contract/api.ts';
import { clusterRefSchema, parseCluster } from '../../../shared/contract/cluster.ts';
import { isPausedManifest, pooledRoles } from '../../../shared/domain/features.ts';
import { healthOfManifest, statusOf } from '../../../shared/domain/manifest-health.ts';
import { submitAction } from '../../../shared/kube/actions.ts';
import { resources } from '../../../shared/kube/resources.ts';
import type { Dashboard } from '../dashboard.ts';
import { HttpError } from '../http-error.ts';

const path = '/api/clusters/:kind/:namespace/:name';
const pathSchema = clusterRefSchema.omit({ uid: true });

/** One cluster. Kubernetes itself judges these requests, since they are made with the caller's token. */
export function clusterRoutes(app: FastifyInstance, { gate, log }: Dashboard): void {
  async function find(request: FastifyRequest) {
    const caller = await gate.callerOf(request);
    const key = pathSchema.parse(request.params);
    const manifest = await caller.kube.get(resources[key.kind], key);
    if (!manifest) throw new HttpError(404, `there is no ${key.kind} ${key.name} in the namespace ${key.namespace}`);
    return { caller, manifest, cluster: { ...key, uid: manifest.metadata.uid } };
  }

  app.get(path, async (request): Promise<ClusterAnswer> => {
    const { caller, manifest, cluster } = await find(request);
    const status = statusOf(manifest);
    return {
      cluster,
      ...healthOfManifest(manifest, status),
      facts: factsOf(manifest),
      status,
      paused: isPausedManifest(manifest.metadata),
      mayAct: await caller.may('patch', cluster),
    };
  });

  app.post(`${path}/actions`, async (request, reply) => {
    const { caller, manifest, cluster } = await find(request);
    const action = actionSchema.parse(request.body);
    const user = caller.name;
    if (!(await caller.may('patch', cluster))) throw new HttpError(403, `${user} may not patch this ${cluster.kind}`);
    const submitted = await submitAction(caller.kube, { kind: cluster.kind, manifest, action, user });
    log.info({ cluster: `${cluster.namespace}/${cluster.name}`, action: action.action, user }, 'action requested');
    return reply.code(202).send(submitted);
  });
}

/** Named one by one, because a spec may hold passwords in its variables and clone settings. */
function factsOf(manifest: unknown): Record<string, string> {
  const parsed = parseCluster(manifest);
  if (!parsed.ok) return {};
  const { cluster } = parsed;
  const Databases = String(Object.keys({ ...cluster.spec.databases, ...cluster.spec.preparedDatabases }).length);
  const Generation = String(cluster.generation);
  if (cluster.kind === 'ExternalPostgres') {
    const { host, port, sslMode } = cluster.spec.server;
    return { Server: `${host}:${port}`, TLS: sslMode, Databases, Generation };
  }
  const { teamId, postgresql, numberOfInstances, volume } = cluster.spec;
  return {
    Team: teamId,
    PostgreSQL: postgresql.version,
    Instances: String(numberOfInstances),
    Volume: volume.size,
    Poolers: pooledRoles(cluster).join(', ') || 'none',
    Databases,
    Generation,
  };
}
