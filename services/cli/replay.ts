import { replayAnswerSchema } from '../../shared/contract/api.ts';
import { shortDuration } from '../../shared/domain/wording.ts';
import { DashboardClient } from './dashboard-client.ts';
import { connect } from './kube-access.ts';
import type { DashboardOptions, KubeOptions, OutputOptions } from './options.ts';
import { print, printData, remark } from './output.ts';

export async function replay(options: KubeOptions & OutputOptions & DashboardOptions): Promise<void> {
  const dashboard = new DashboardClient(connect(options).kube, options);
  remark('Replaying the event log...');
  const answer = await dashboard.call('POST', '/api/replay', replayAnswerSchema);
  await dashboard.close();
  if (options.output) return printData(answer, options.output);
  const { clusters, position, durationMs, corrected } = answer;
  print(`Rebuilt the projections up to event ${position} in ${shortDuration(durationMs)}. Clusters: ${clusters}.`);
  print(corrected.length === 0 ? 'They were already identical.' : `Corrected: ${corrected.join(', ')}`);
}
