import { type Cluster, parseCluster } from '../../../shared/contract/cluster.ts';
import { parseHelmValues } from '../../../shared/contract/config/helm.ts';
import { type Config, type ParsedConfig, parseConfig } from '../../../shared/contract/config/index.ts';
import { isMap } from '../../../shared/contract/outline.ts';
import type { Path, Problem } from '../../../shared/contract/problem.ts';
import { parseTeam } from '../../../shared/contract/team.ts';
import { desiredDatabases } from '../../../shared/domain/databases/desired.ts';
import { desiredRoles } from '../../../shared/domain/roles/desired.ts';
import { desiredSlots } from '../../../shared/domain/streams/slots.ts';
import { ignoredParameters } from '../../../shared/domain/workload/parameters.ts';
import type { Subject } from './subjects.ts';

export interface Verdict {
  problems: Problem[];
  warnings: Problem[];
  /** Of a valid configuration. */
  config?: Config;
}

/** `config` is the one that manifests are judged under. */
export function judge(subject: Subject, config: Config): Verdict {
  switch (subject.type) {
    case 'mistyped':
      return { problems: [subject.problem], warnings: [] };
    case 'cluster':
      return judgeCluster(subject.object, config);
    case 'team': {
      const parsed = parseTeam(subject.object);
      return parsed.ok ? { problems: [], warnings: parsed.warnings } : { problems: parsed.problems, warnings: [] };
    }
    case 'config': {
      const verdict = configVerdict(parseConfig(subject.object), []);
      return { ...verdict, problems: [...unquotedValues(subject.object), ...verdict.problems] };
    }
    case 'values':
      return configVerdict(parseHelmValues(subject.object), subject.path);
  }
}

function configVerdict(parsed: ParsedConfig, root: Path): Verdict {
  const rooted = (problems: Problem[]) => problems.map(({ path, message }) => ({ path: [...root, ...path], message }));
  if (!parsed.ok) return { problems: rooted(parsed.problems), warnings: [] };
  return { problems: [], warnings: rooted(parsed.warnings), config: parsed.config };
}

function unquotedValues({ data }: Record<string, unknown>): Problem[] {
  return Object.entries(isMap(data) ? data : {})
    .filter(([, value]) => value !== null && typeof value !== 'string')
    .map(([key]) => ({ path: ['data', key], message: 'must be in quotes: a ConfigMap holds only text' }));
}

function judgeCluster(manifest: Record<string, unknown>, config: Config): Verdict {
  const parsed = parseCluster(manifest);
  if (!parsed.ok) return { problems: parsed.problems, warnings: [] };

  const { cluster } = parsed;
  const badName = nameProblems(cluster);
  // Every Secret is named after the cluster, so a bad name would be reported again for each user.
  if (badName.length > 0) return { problems: badName, warnings: parsed.warnings };
  const roles = desiredRoles(cluster, config);
  const streams = cluster.kind === 'postgresql' ? desiredSlots(cluster).problems : [];
  const problems = [...roles.problems, ...desiredDatabases(cluster, config).problems, ...streams];
  const parameters = cluster.kind === 'postgresql' ? ignoredParameters(cluster) : [];
  return { problems, warnings: [...parsed.warnings, ...blankEntries(manifest), ...roles.warnings, ...parameters] };
}

/** The name becomes that of a Service, and for a `postgresql` of a second one that ends in `-repl`. */
function nameProblems({ kind, name }: Cluster): Problem[] {
  const longest = kind === 'postgresql' ? 58 : 63;
  if (/^[a-z]([-a-z0-9]*[a-z0-9])?$/.test(name) && name.length <= longest) return [];
  const message = `names a Service, so it takes at most ${longest} of a-z, 0-9 and "-", and starts with a letter`;
  return [{ path: ['metadata', 'name'], message }];
}

/** pgherd reads a blank entry as an empty one, but may never get to see it. */
function blankEntries({ spec }: Record<string, unknown>): Problem[] {
  return Object.entries({ users: '[]', preparedDatabases: '{}' }).flatMap(([field, empty]) => {
    const entries = isMap(spec) && isMap(spec[field]) ? Object.entries(spec[field]) : [];
    const message = `is blank, and \`kubectl apply\` leaves blank entries out; write ${empty}`;
    return entries.filter(([, value]) => value === null).map(([name]) => ({ path: ['spec', field, name], message }));
  });
}
