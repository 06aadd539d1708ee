import type { Config } from '../../shared/contract/config/index.ts';
import { keys } from '../../shared/event-log/keys.ts';
import { loadConfig } from '../../shared/kube/operator-config.ts';
import type { Runtime } from '../../shared/runtime/service.ts';
import { withAllowedHosts } from '../../shared/runtime/settings.ts';

/**
 * Returns the configuration in force. The watcher notes its version in Redis before it announces a change, so a job
 * never runs on one older than its cause, which a watch of the worker's own could not promise.
 */
export function cachedConfig({
  redis,
  kube,
  settings,
}: Pick<Runtime, 'redis' | 'kube' | 'settings'>): () => Promise<Config> {
  let cached: { version: string; config: Promise<Config> } | undefined;
  return async () => {
    const version = await redis.get(keys.configVersion);
    if (cached?.version === version) return cached.config;
    const loading = loadConfig(kube(), settings.configSource, settings.operatorNamespace);
    const config = loading.then((loaded) => withAllowedHosts(loaded, settings));
    cached = version === null ? undefined : { version, config };
    config.catch(() => {
      cached = undefined;
    });
    return config;
  };
}
