import { beforeEach } from 'vitest';
import type { Metadata } from '../../../shared/contract/objects.ts';
import { resources } from '../../../shared/kube/resources.ts';
import { Herd, type HerdOptions, withHooks } from '../../support/herd.ts';
import { postgresImage } from './images.ts';
import { RunningCluster } from './running-cluster.ts';

/** Patroni acts at once, and a primary outlasts a stall of the API server. */
const quickPatroni = { loop_wait: 1, retry_timeout: 25, ttl: 60 };

/** Like `useHerd`, in a Kubernetes that runs pods. There is no audit log, so `record()` does not work. */
export function useBed(options: HerdOptions = {}): Bed {
  const config = { docker_image: postgresImage, pod_terminate_grace_period: '30s', ...options.config };
  const bed = withHooks(new Bed({ ...options, config }));
  beforeEach(({ onTestFailed }) => onTestFailed(() => bed.printPodLogs(), 60_000));
  return bed;
}

export class Bed extends Herd {
  /** Creates a `postgresql`, by default with one instance. It does not wait. */
  async cluster(name: string, spec: { patroni?: object; [field: string]: unknown } = {}, metadata: Metadata = {}) {
    const patroni = { ...quickPatroni, ...spec.patroni };
    const manifest = await this.postgresql(name, { numberOfInstances: 1, ...spec, patroni }, metadata);
    return new RunningCluster(this.kube, manifest);
  }

  async printPodLogs() {
    for (const namespace of this.watchedNamespaces) {
      for (const { metadata } of await this.kube.list(resources.Pod, { namespace })) {
        const log = await this.kubectl(['logs', metadata.name, '--namespace', namespace, '--tail=30']).catch(String);
        console.error(`--- pod ${namespace}/${metadata.name}\n${log}`);
      }
    }
  }

  /**
   * Also removes the pods, which would slow down the files that follow. Kubernetes takes seconds to empty a namespace,
   * so the manifests go first: the chart's pgherd watches all namespaces, and would find them.
   */
  override async tearDown() {
    await this.killProcesses();
    for (const namespace of [...this.watchedNamespaces, this.operatorNamespace]) {
      for (const manifest of await this.kube.list(resources.postgresql, { namespace })) {
        await this.kube.patch(resources.postgresql, manifest.metadata, { metadata: { finalizers: null } });
        await this.kube.delete(resources.postgresql, manifest.metadata);
      }
      await this.kubectl(['delete', 'namespace', namespace, '--wait=false']);
    }
    await super.tearDown();
  }
}
