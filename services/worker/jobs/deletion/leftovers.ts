import { childMarkers } from '../../../../shared/contract/markers.ts';
import type { Live } from '../../../../shared/contract/objects.ts';
import { ownerKey } from '../../../../shared/domain/apply-plan.ts';
import { keysSecretName } from '../../../../shared/domain/backup/environment.ts';
import { baseLabels } from '../../../../shared/domain/child-metadata.ts';
import { userListName } from '../../../../shared/domain/pooler/settings.ts';
import { allFinished } from '../../../../shared/kube/children.ts';
import type { Selection } from '../../../../shared/kube/client.ts';
import { unless } from '../../../../shared/kube/errors.ts';
import { type Resource, resources } from '../../../../shared/kube/resources.ts';
import type { Task } from '../../task.ts';

const servingKinds = {
  ExternalPostgres: [resources.Service, resources.EndpointSlice],
  postgresql: [
    resources.FabricEventStream,
    resources.CronJob,
    resources.Deployment,
    resources.StatefulSet,
    resources.PodDisruptionBudget,
    resources.Service,
    resources.Endpoints,
  ],
};

/** Finds and deletes a cluster's objects by their labels, so it needs neither the manifest nor any memory. */
export class Leftovers {
  readonly #task: Task;
  /** What pgherd wrote for this very manifest. */
  readonly #own: Selection;
  /** What Kubernetes and Patroni made for a cluster of this name. */
  readonly #related: Selection;

  constructor(task: Task) {
    const { ref, config } = task;
    this.#task = task;
    this.#own = { namespace: ref.namespace, labels: { [childMarkers.cluster]: ref.uid }, metadataOnly: true };
    this.#related = { namespace: ref.namespace, labels: baseLabels(ref, config), metadataOnly: true };
  }

  async removeServing(): Promise<void> {
    await allFinished(servingKinds[this.#task.ref.kind].map((resource) => this.#remove(resource, this.#own)));
  }

  async countPods(): Promise<number> {
    const { kube, ref } = this.#task;
    if (ref.kind !== 'postgresql') return 0;
    const [pods, statefulSet] = await Promise.all([
      kube.list(resources.Pod, this.#related),
      kube.get(resources.StatefulSet, ref),
    ]);
    // A StatefulSet that is still there was not ours to delete, and its pods will not stop.
    return statefulSet && !statefulSet.metadata.deletionTimestamp
      ? 0
      : pods.filter(({ metadata }) => this.#isNumbered(metadata.name, '')).length;
  }

  /** Patroni's state goes with the volumes: while they exist, it keeps a stale replica from leading. */
  async removeVolumes(): Promise<void> {
    const { ref } = this.#task;
    if (ref.kind !== 'postgresql') return;
    const isPatronis = ({ metadata }: Live) =>
      ['leader', 'config', 'failover', 'sync'].some((suffix) => metadata.name === `${ref.name}-${suffix}`);
    await allFinished([
      this.#remove(resources.PersistentVolumeClaim, this.#related, ({ metadata }) =>
        this.#isNumbered(metadata.name, 'pgdata-'),
      ),
      ...[resources.ConfigMap, resources.Endpoints, resources.Service].map((resource) =>
        this.#remove(resource, this.#related, isPatronis),
      ),
    ]);
  }

  /** `derived` Secrets, such as a pooler's user list, hold nothing that is not also elsewhere. */
  async removeSecrets(which: 'all' | 'derived'): Promise<void> {
    const { kube, ref } = this.#task;
    if (which === 'derived') {
      if (ref.kind !== 'postgresql') return;
      // By name, since a list would have the API server go through all the namespace's Secrets.
      const names = [userListName(ref, 'master'), userListName(ref, 'replica'), keysSecretName(ref)];
      const found = await Promise.all(names.map((name) => kube.get(resources.Secret, { ...ref, name })));
      const isOwn = (secret?: Live): secret is Live => secret?.metadata.labels?.[childMarkers.cluster] === ref.uid;
      return this.#delete(resources.Secret, found.filter(isOwn));
    }
    // Secrets may have been delivered to other namespaces, which a namespaced installation cannot list.
    const everywhere = { ...this.#own, namespace: undefined };
    const secrets =
      (await unless([403], kube.list(resources.Secret, everywhere))) ?? (await kube.list(resources.Secret, this.#own));
    await this.#delete(
      resources.Secret,
      secrets.filter(({ metadata }) => !metadata.annotations?.[childMarkers.adopted]),
    );
  }

  #isNumbered(name: string, prefix: string): boolean {
    return name.replace(/-\d+$/, '') === prefix + this.#task.ref.name;
  }

  async #remove(resource: Resource, selection: Selection, matches?: (object: Live) => boolean): Promise<void> {
    const listing = this.#task.kube.list(resource, selection);
    // That kind's CRD is optional, and with it the right to list it.
    const found =
      resource === resources.FabricEventStream ? ((await unless([403, 404], listing)) ?? []) : await listing;
    // Kubernetes copies a Service's labels to the Endpoints and slices that it manages, and deletes those itself.
    const isOurs = ({ metadata }: Live) => metadata.annotations?.[childMarkers.owner] === ownerKey(this.#task.ref);
    await this.#delete(resource, found.filter(matches ?? isOurs));
  }

  async #delete(resource: Resource, objects: Live[]): Promise<void> {
    const { kube, perform } = this.#task;
    const staying = objects.filter(({ metadata }) => !metadata.deletionTimestamp);
    await allFinished(
      staying.map(({ metadata }) =>
        perform({ action: 'delete', kind: resource.kind, name: metadata.name }, () => kube.delete(resource, metadata)),
      ),
    );
  }
}
