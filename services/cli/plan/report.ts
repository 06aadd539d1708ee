import { markAction } from '../../../shared/contract/jobs.ts';
import { labelOf } from '../kube-access.ts';
import { counted, plain } from '../output.ts';
import type { Gap } from './access.ts';
import type { Change, ClusterPlan } from './plan-cluster.ts';

export interface Report {
  /** Where the configuration comes from. */
  configuration: string;
  warnings: string[];
  clusters: ClusterPlan[];
  /** Numbers of clusters. */
  summary: Record<'clusters' | 'changed' | 'restarting' | 'stalling' | 'incomplete', number>;
}

export function summarise(clusters: ClusterPlan[]): Report['summary'] {
  const count = (matches: (plan: ClusterPlan) => boolean) => clusters.filter(matches).length;
  return {
    clusters: clusters.length,
    changed: count(({ changes, isNew }) => isNew || changes.length > 0),
    restarting: count(({ restarts }) => restarts),
    stalling: count(({ problems }) => problems.length > 0),
    incomplete: count(({ unchecked }) => unchecked.length > 0),
  };
}

const gapNames: Record<Gap['what'], string> = {
  SQL: 'roles, databases and passwords',
  Patroni: 'PostgreSQL settings and the restarts that they need',
};

const signs: Record<string, string> = { create: '+', add: '+', delete: '-', drop: '-', remove: '-' };
const maxNamed = 10;

const nameOf = ({ namespace, kind, name }: ClusterPlan) =>
  `${namespace}/${kind === 'postgresql' ? name : labelOf(kind, name)}`;

function describeChange({ action, kind, name, detail, disruptive }: Change): string {
  const sign = disruptive ? '!' : (signs[action] ?? '~');
  const consequence = disruptive && kind === 'Patroni' ? ' (PostgreSQL restarts)' : '';
  return `${sign} ${action} ${kind} ${name}${detail ? `: ${detail}` : ''}${consequence}`;
}

function describeCluster(plan: ClusterPlan, verbose: boolean): string[] {
  const shown = plan.changes.filter(({ action }) => verbose || action !== markAction);
  const marked = plan.changes.length - shown.length;
  const lines = [
    ...shown.toSorted((a, b) => Number(b.disruptive ?? 0) - Number(a.disruptive ?? 0)).map(describeChange),
    ...(marked > 0 ? [`~ mark ${counted(marked, 'object')} as pgherd's, with no other change`] : []),
    ...plan.problems.map((message) => `stalls: ${message}`),
    ...plan.waits.map((message) => `waits: ${message}`),
    ...plan.warnings.map((message) => `warning: ${message}`),
    ...plan.unchecked.map(({ what, why }) => `not checked: ${gapNames[what]} (${why})`),
  ];
  if (lines.length === 0 && !verbose) return [];
  const notes = [plan.isNew && 'new', plan.controller && `controller ${plan.controller}`].filter(Boolean);
  const heading = nameOf(plan) + (notes.length > 0 ? ` (${notes.join(', ')})` : '');
  return ['', heading, ...(lines.length > 0 ? lines : ['no changes']).map((line) => `  ${line}`)];
}

function named(plans: ClusterPlan[]): string {
  const more = plans.length > maxNamed ? ` and ${plans.length - maxNamed} more` : '';
  return `${counted(plans.length, 'cluster')}: ${plans.slice(0, maxNamed).map(nameOf).join(', ')}${more}`;
}

function conclusion({ clusters, summary }: Report): string[] {
  const restarting = clusters.filter(({ restarts }) => restarts);
  const stalling = clusters.filter(({ problems }) => problems.length > 0);
  const gaps = Object.entries(gapNames).flatMap(([what, words]) => {
    const affected = clusters.filter(({ unchecked }) => unchecked.some((gap) => gap.what === what));
    return affected.length > 0 ? [`Not checked in ${counted(affected.length, 'cluster')}: ${words}.`] : [];
  });
  const reservation = stalling.length + gaps.length > 0 ? ', as far as could be checked' : '';
  return [
    `${summary.changed} of ${counted(summary.clusters, 'cluster')} would change.`,
    restarting.length > 0
      ? `Pods would restart or stop in ${named(restarting)}`
      : `No pod would restart${reservation}.`,
    ...(stalling.length > 0 ? [`pgherd would stall on ${named(stalling)}`] : []),
    ...gaps,
  ];
}

export function describeReport(report: Report, verbose: boolean): string {
  const lines = [
    `Configuration: ${report.configuration}`,
    ...report.warnings.map((message) => `warning: ${message}`),
    ...report.clusters.flatMap((plan) => describeCluster(plan, verbose)),
    '',
    ...conclusion(report),
  ];
  return lines.map(plain).join('\n');
}
