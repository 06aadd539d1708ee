import { type ClusterKind, clusterKindSchema } from '../../shared/contract/cluster.ts';
import type { Live, Unparsed } from '../../shared/contract/objects.ts';
import { KubeClient } from '../../shared/kube/client.ts';
import { hasStatus } from '../../shared/kube/errors.ts';
import { loadKubeConfig } from '../../shared/kube/kubeconfig.ts';
import { resources } from '../../shared/kube/resources.ts';
import type { KubeOptions } from './options.ts';

export interface Found {
  kind: ClusterKind;
  manifest: Live<Unparsed>;
}

/** The client and the namespace that kubectl would use with these options. With `-A` the namespace is undefined. */
export function connect(options: KubeOptions): { kube: KubeClient; namespace: string | undefined } {
  const kubeConfig = loadKubeConfig({ file: options.kubeconfig, context: options.context });
  const kube = new KubeClient(kubeConfig, { userAgent: 'pgherd-cli', manager: 'pgherd-cli' });
  const namespace = options.namespace || kubeConfig.getContextObject(kubeConfig.currentContext)?.namespace || 'default';
  return { kube, namespace: options.allNamespaces ? undefined : namespace };
}

export const labelOf = (kind: ClusterKind, name: string) => `${kind.toLowerCase()}/${name}`;

/** `NAME`, or `KIND/NAME` as `kubectl get -o name` prints it. */
export function parseTarget(target: string, namespace: string | undefined) {
  if (!namespace) throw new Error('a name needs one namespace: use -n in place of -A');
  const slash = target.indexOf('/');
  if (slash < 0) return { kind: undefined, namespace, name: target };
  const written = target.slice(0, slash).toLowerCase().replace(/\..*/, '');
  const kind =
    written === 'pg'
      ? 'postgresql'
      : clusterKindSchema.options.find((option) => [option.toLowerCase(), resources[option].plural].includes(written));
  if (!kind) throw new Error(`"${target}" is neither postgresql/NAME nor externalpostgres/NAME`);
  return { kind, namespace, name: target.slice(slash + 1) };
}

/** Reads both kinds. One that is not installed or not the caller's to read is no error, as long as the other is. */
async function readKinds(kinds: readonly ClusterKind[], read: (kind: ClusterKind) => Promise<Live<Unparsed>[]>) {
  const found: Found[] = [];
  const refusals: Error[] = [];
  const attempt = async (kind: ClusterKind) => {
    try {
      for (const manifest of await read(kind)) found.push({ kind, manifest });
    } catch (error) {
      if (!hasStatus(error, 403, 404)) throw error;
      refusals.push(error.status === 404 ? new Error(`the CRD of ${kind} is not installed`) : error);
    }
  };
  await Promise.all(kinds.map(attempt));
  if (refusals.length === kinds.length) throw refusals[0];
  return { found, refusal: refusals[0] };
}

export async function listClusters(kube: KubeClient, selection: { namespace?: string; labels?: string }) {
  return readKinds(clusterKindSchema.options, (kind) => kube.list(resources[kind], selection));
}

export async function findCluster(kube: KubeClient, target: string, within: string | undefined): Promise<Found> {
  const { kind, namespace, name } = parseTarget(target, within);
  const { found, refusal } = await readKinds(kind ? [kind] : clusterKindSchema.options, async (candidate) => {
    const manifest = await kube.get(resources[candidate], { namespace, name });
    return manifest ? [manifest] : [];
  });
  const [first, second] = found;
  if (!first) throw refusal ?? new Error(`there is no cluster ${target} in the namespace ${namespace}`);
  if (second) throw new Error(`two clusters are named ${name}: write postgresql/${name} or externalpostgres/${name}`);
  return first;
}
