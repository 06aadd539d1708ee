import { setImmediate } from 'node:timers/promises';
import pLimit from 'p-limit';
import { childMarkers } from '../../../shared/contract/markers.ts';
import { messageOf } from '../../../shared/runtime/retry.ts';
import { watchedNamespaces, withAllowedHosts } from '../../../shared/runtime/settings.ts';
import { isUnderOurCrd } from '../../worker/admission.ts';
import { connect } from '../kube-access.ts';
import type { KubeOptions, OutputOptions } from '../options.ts';
import { print, printData, remark } from '../output.ts';
import { Patience } from './access.ts';
import { exitCodes } from './command.ts';
import { type ConfigOptions, findSettings, readConfiguration } from './configuration.ts';
import { type Edits, FileErrors, readEdits } from './edits.ts';
import { planCluster } from './plan-cluster.ts';
import { describeReport, type Report, summarise } from './report.ts';
import { Snapshot } from './snapshot.ts';
import { findTargets, type Target } from './targets.ts';

interface PlanOptions extends KubeOptions, OutputOptions, ConfigOptions {
  filename?: string[];
  selector?: string;
  objectsOnly?: boolean;
  verbose?: boolean;
}

const clustersAtOnce = 32;
/** From this many clusters on, listing each kind once is quicker than asking for each object. */
const bulkFrom = 10;

export async function plan(names: string[], options: PlanOptions): Promise<void> {
  try {
    const report = await makeReport(names, options);
    if (options.output) printData(report, options.output);
    else print(describeReport(report, options.verbose ?? false));
    process.exitCode = exitCodeOf(report, options);
  } catch (error) {
    const lines = error instanceof FileErrors ? error.message.split('\n') : [`error: ${messageOf(error)}`];
    for (const line of lines) remark(line);
    process.exitCode = exitCodes.trouble;
  }
  // A port-forward that the API server never answers cannot be called off.
  process.stdout.write('', () => process.exit());
}

function exitCodeOf({ summary }: Report, { objectsOnly }: PlanOptions): number {
  if (summary.stalling > 0 || (summary.incomplete > 0 && !objectsOnly)) return exitCodes.trouble;
  return summary.changed > 0 ? exitCodes.different : exitCodes.same;
}

async function makeReport(names: string[], options: PlanOptions): Promise<Report> {
  const edits = await readEdits(options.filename ?? []);
  const { kube: client, namespace: defaultNamespace = '' } = connect({ ...options, allNamespaces: false });
  const kube = new Snapshot(client.kubeConfig);
  const namespace = options.allNamespaces ? undefined : defaultNamespace;
  const scope = { names, selector: options.selector, namespace, defaultNamespace, isExplicit: !!options.namespace };

  const [settings, { targets, warnings: omissions }] = await Promise.all([
    findSettings(kube, options, process.env),
    findTargets(kube, scope, edits),
  ]);
  const { config, source, warnings } = edits.configuration ?? (await readConfiguration(kube, settings));
  if (targets.length >= bulkFrom)
    kube.readInBulk({ everywhere: !namespace, labels: [config.cluster_name_label, childMarkers.cluster] });

  const patience = () => new Patience(options.objectsOnly ?? false);
  const setting = {
    kube,
    config: withAllowedHosts(config, settings),
    operatorNamespace: settings.operatorNamespace,
    watchedNamespaces: watchedNamespaces(settings, config.watched_namespace),
    patiences: { postgresql: patience(), ExternalPostgres: patience(), Patroni: patience() },
  };
  const clusters = await pLimit(clustersAtOnce).map(targets, async (target) => {
    // Plans that need only the lists never wait, and thousands in a row would let another's connection time out.
    await setImmediate();
    return planCluster(setting, target);
  });

  return {
    configuration: source,
    warnings: [...warnings, ...omissions, ...remarksOn(targets, namespace, edits)],
    clusters,
    summary: summarise(clusters),
  };
}

function remarksOn(targets: Target[], namespace: string | undefined, edits: Edits): string[] {
  const remarks: string[] = [];
  if (targets.some(({ live }) => live && !isUnderOurCrd(live)))
    remarks.push("the installed CRD is Zalando's; the plan assumes that pgherd's replaces it first");
  if (namespace && targets.length === 0)
    remarks.push(`no cluster was found in the namespace ${namespace}; -A looks in all`);
  else if (namespace && edits.configuration)
    remarks.push(`only the namespace ${namespace} is planned for; -A shows all that the configuration changes`);
  return remarks;
}
