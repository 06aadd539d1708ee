import { existsSync } from 'node:fs';
import type { Agent, RequestOptions } from 'node:https';
import { delimiter } from 'node:path';
import { KubeConfig } from '@kubernetes/client-node';
import { parse } from 'yaml';

class Config extends KubeConfig {
  /** client-node's own parser would take a merge key for an ordinary one. */
  override loadFromString(text: string): void {
    super.loadFromString(JSON.stringify(parse(text, { merge: true, logLevel: 'error' })));
  }

  /** client-node keeps its first agent for good, and the certificates of an agent win over a request's. */
  override async applyToHTTPSOptions(options: RequestOptions): Promise<void> {
    await super.applyToHTTPSOptions(options);
    const { agent, ca, cert, key } = options;
    Object.assign((agent as Agent).options, { ca, cert, key });
  }
}

/** As in kubectl, and unlike in client-node, the first file to set something wins and a missing one is skipped. */
function merged(files: string[]): KubeConfig {
  const parts = (files.some(existsSync) ? files.filter(existsSync) : files).map((file) => {
    const part = new Config();
    part.loadFromFile(file);
    return part;
  });
  const kubeConfig = new Config();
  kubeConfig.loadFromOptions({
    clusters: parts.flatMap(({ clusters }) => clusters),
    users: parts.flatMap(({ users }) => users),
    contexts: parts.flatMap(({ contexts }) => contexts),
    currentContext: parts.find(({ currentContext }) => currentContext)?.currentContext,
  });
  return kubeConfig;
}

function read(files: string[]): KubeConfig {
  try {
    if (files.length > 0) return merged(files);
    const kubeConfig = new Config();
    kubeConfig.loadFromDefault();
    return kubeConfig;
  } catch (cause) {
    // The parser's own message quotes the file, which holds credentials.
    const { code, path } = cause as NodeJS.ErrnoException;
    throw new Error(`cannot read the kubeconfig: ${path ? `${code} for ${path}` : 'it is empty or malformed'}`, {
      cause,
    });
  }
}

/** Reads `file`, or else `KUBECONFIG`, the home directory's file or the pod's service account. */
export function loadKubeConfig({ file, context }: { file?: string; context?: string } = {}): KubeConfig {
  const kubeConfig = read(file ? [file] : (process.env.KUBECONFIG ?? '').split(delimiter).filter(Boolean));
  if (context) {
    if (!kubeConfig.getContextObject(context)) throw new Error(`the kubeconfig has no context "${context}"`);
    kubeConfig.setCurrentContext(context);
  }
  return kubeConfig;
}

/** An exec plugin's token that names no expiry is otherwise kept for good. Setting the policy empties that cache. */
export function forgetToken(kubeConfig: KubeConfig): void {
  kubeConfig.setExecCredentialPluginPolicy(undefined);
}
