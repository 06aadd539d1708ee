import { parse } from 'yaml';
import { z } from 'zod';
import chartValues from '../../../deploy/chart/values.yaml';
import { type ClusterKind, describeProblem, parseCluster } from '../../../shared/contract/cluster.ts';
import { defaultConfig } from '../../../shared/contract/config/index.ts';
import type { Unparsed } from '../../../shared/contract/objects.ts';
import { isRecord } from '../../../shared/domain/digest.ts';
import { encodeData } from '../../../shared/domain/secret-data.ts';
import { type FileDocument, readDocuments } from '../documents/index.ts';
import { describeFinding, type Finding, findingsOf } from '../validate/findings.ts';
import { judge } from '../validate/judge.ts';
import { subjectIn } from '../validate/subjects.ts';
import type { Configuration } from './configuration.ts';

export interface EditedManifest {
  file: string;
  kind: ClusterKind;
  name: string;
  object: Unparsed;
}

const strings = z.record(z.string(), z.string()).nullish();

/** What manifests and the configuration refer to, such as a server's admin Secret. */
const companionSchema = z
  .object({
    kind: z.enum(['Secret', 'ConfigMap']),
    metadata: z.looseObject({ name: z.string(), namespace: z.string().optional() }),
    data: strings,
    stringData: strings,
  })
  .transform(({ stringData, data, ...object }) => ({ ...object, data: { ...data, ...encodeData(stringData ?? {}) } }));

export interface Edits {
  manifests: EditedManifest[];
  companions: z.output<typeof companionSchema>[];
  configuration: Configuration | undefined;
}

/** Its message has a line for each mistake. */
export class FileErrors extends Error {}

/** What the files would change if they were applied. */
export async function readEdits(paths: string[]): Promise<Edits> {
  const edits: Edits = { manifests: [], companions: [], configuration: undefined };
  if (paths.length === 0) return edits;
  const { documents, problems } = await readDocuments(paths);
  const findings = [
    ...problems.map((problem): Finding => ({ severity: 'error', ...problem })),
    ...documents.flatMap((document) => take(document, edits)),
  ];
  if (findings.length > 0) throw new FileErrors(findings.map(describeFinding).join('\n'));
  if (edits.manifests.length === 0 && !edits.configuration)
    throw new Error('the files hold neither a manifest nor a configuration');
  return edits;
}

/** Adds the document to `edits`, or returns what is wrong with it. */
function take(document: FileDocument, edits: Edits): Finding[] {
  const { file, value } = document;
  const subject = subjectIn(document);
  if (!subject) {
    const companion = companionSchema.safeParse(value).data;
    if (companion) edits.companions.push(companion);
    return [];
  }
  // Users and databases are left to the jobs, which judge them under the real configuration.
  if (subject.type === 'cluster') {
    const parsed = parseCluster(subject.object);
    if (!parsed.ok) return findingsOf(document, { problems: parsed.problems, warnings: [] });
    const { kind, name } = parsed.cluster;
    edits.manifests.push({ file, kind, name, object: subject.object });
    return [];
  }

  const complete =
    subject.type === 'values' ? { ...subject, object: overlay(parse(chartValues), subject.object) } : subject;
  const { problems, warnings, config } = judge(complete, defaultConfig);
  if (config && edits.configuration)
    problems.push({ path: [], message: `is a second configuration, after that in ${edits.configuration.source}` });
  if (config) edits.configuration ??= { config, source: file, warnings: warnings.map(describeProblem) };
  return findingsOf(document, { problems, warnings: [] });
}

/** As Helm lays values over a chart's own: maps are merged, and null removes a key. */
function overlay(base: Record<string, unknown>, values: Record<string, unknown>): Record<string, unknown> {
  const entries = Object.entries({ ...base, ...values }).map(([key, value]) => {
    const under = base[key];
    return [key, isRecord(under) && isRecord(value) ? overlay(under, value) : value];
  });
  return Object.fromEntries(entries.filter(([, value]) => value !== null));
}
