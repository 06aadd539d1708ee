import { type Config, type ConfigKey, defaultConfig } from '../../shared/contract/config/index.ts';
import type { FleetEvent } from '../../shared/contract/events.ts';
import type { KubeObject, Live } from '../../shared/contract/objects.ts';
import { digest } from '../../shared/domain/digest.ts';
import { changedDigests, type Digests, type Fleet } from '../../shared/domain/fleet.ts';
import { keys } from '../../shared/event-log/keys.ts';
import { publishEvent } from '../../shared/kube/events.ts';
import { judgeConfig, loadConfig, saveLastGood } from '../../shared/kube/operator-config.ts';
import { resources } from '../../shared/kube/resources.ts';
import { listAndWatch } from '../../shared/kube/watch.ts';
import type { Runtime } from '../../shared/runtime/service.ts';
import type { ConfigSource } from '../../shared/runtime/settings.ts';

function configDigests(config: Config): Digests {
  const set = (Object.keys(config) as ConfigKey[]).filter((key) => digest(config[key]) !== digest(defaultConfig[key]));
  return Object.fromEntries(set.map((key) => [key, digest(config[key])]));
}

/** Follows the operator's configuration: keeps the last good one, tells the workers, and raises the events. */
export class ConfigTracker {
  readonly #runtime: Runtime;
  readonly #emit: (event: FleetEvent) => void;
  #digests: Digests;
  #problem: string | undefined;
  #version: string | undefined;
  #warned = new Set<string>();
  config: Config = defaultConfig;

  constructor(runtime: Runtime, fleet: Fleet, emit: (event: FleetEvent) => void) {
    this.#runtime = runtime;
    this.#emit = emit;
    this.#digests = fleet.config;
    this.#problem = fleet.configProblem;
  }

  /** Reads the configuration. Throws while there has never been a good one. */
  async refresh(): Promise<void> {
    const { settings, redis, kube } = this.#runtime;
    const source = settings.configSource;
    if (!source) return this.#adopt(defaultConfig, true);
    const object = await kube().get<KubeObject>(resources[source.kind], source);
    const version = object?.metadata.resourceVersion ?? 'missing';
    if (version === this.#version) return;
    const verdict = judgeConfig(source, object);
    if (verdict.ok && object) await saveLastGood(kube(), source, settings.operatorNamespace, object);
    // Before the event, so that no job which it causes runs on the old configuration.
    await redis.set(keys.configVersion, version);
    const config = verdict.ok ? verdict.config : await loadConfig(kube(), source, settings.operatorNamespace);
    this.#adopt(config, verdict.ok);
    if (verdict.ok) this.#warn(verdict.warnings);
    else await this.#reject(source, object, verdict.message);
    this.#version = version;
  }

  /** Calls `onEdit` whenever the configuration may have changed. */
  async watch(onEdit: () => void, signal: AbortSignal): Promise<void> {
    const { settings, kube, log } = this.#runtime;
    const source = settings.configSource;
    if (!source) return;
    const selection = { namespace: source.namespace, fields: `metadata.name=${source.name}`, metadataOnly: true };
    const handler = { onListed() {}, onListEnd: onEdit, onChange: onEdit };
    await listAndWatch<KubeObject>(kube(), resources[source.kind], selection, handler, { log, signal });
  }

  #adopt(config: Config, valid: boolean): void {
    const digests = configDigests(config);
    const changes = changedDigests(this.#digests, digests);
    const changed = Object.keys(changes);
    this.config = config;
    this.#digests = digests;
    if (changed.length > 0 || (valid && this.#problem !== undefined)) {
      this.#runtime.log.info({ keys: changed }, 'the configuration has changed');
      this.#emit({ type: 'ConfigChanged', digests: changes });
      this.#problem = undefined;
    }
  }

  #warn(warnings: string[]): void {
    for (const warning of warnings) {
      if (!this.#warned.has(warning)) this.#runtime.log.warn(`configuration: ${warning}`);
    }
    this.#warned = new Set(warnings);
  }

  async #reject(source: ConfigSource, object: Live | undefined, problem: string): Promise<void> {
    const { log, kube } = this.#runtime;
    const message = `${problem}. The last good configuration stays in force`;
    log.error(message);
    if (message === this.#problem) return;
    this.#problem = message;
    this.#emit({ type: 'ConfigRejected', message });
    if (!object) return;
    await publishEvent(
      kube(),
      log,
      { ...source, uid: object.metadata.uid },
      { type: 'Warning', reason: 'InvalidConfiguration', message },
    );
  }
}
