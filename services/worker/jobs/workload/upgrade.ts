import { timestamp } from '../../../../shared/domain/status.ts';
import type { Member } from '../../../../shared/domain/workload/members.ts';
import { postgresContainer } from '../../../../shared/domain/workload/names.ts';
import { type Step, wait } from '../../../../shared/domain/workload/steps.ts';
import { upgradeMark, upgradeResults } from '../../../../shared/domain/workload/upgrade.ts';
import { majorVersion, runningVersion } from '../../../../shared/domain/workload/version.ts';
import { execInPod } from '../../../../shared/kube/exec.ts';
import { resources } from '../../../../shared/kube/resources.ts';
import type { Patroni } from '../../../../shared/patroni/client.ts';
import { setMetadata } from './live-objects.ts';
import type { Context } from './observe.ts';

// Spilo's script can run for hours and must not die with a worker, so it is started detached and looked in on.
// The directory is the lock against a second start, and receives the exit code.
const stateDirectory = '/tmp/pgherd-upgrade';

const start = `
mkdir ${stateDirectory} 2>/dev/null || exit 0
upgrade="/usr/bin/python3 /scripts/inplace_upgrade.py $1"
if [ "$(id -u)" = 0 ]; then set -- su postgres -c "$upgrade"; else set -- sh -c "$upgrade"; fi
setsid sh -c '"$@" >last_upgrade.log 2>&1; echo $? >${stateDirectory}/exit' sh "$@" </dev/null >/dev/null 2>&1 &`;

const lookIn = `
if [ -s ${stateDirectory}/exit ]; then cat ${stateDirectory}/exit; tail -n 1 last_upgrade.log
elif [ -d ${stateDirectory} ]; then echo running
else echo absent; fi`;

function shell({ kube, cluster: { namespace } }: Context, { name }: Member, script: string, ...args: string[]) {
  const command = ['/bin/sh', '-c', script, 'sh', ...args];
  return execInPod(kube, { namespace, pod: name, container: postgresContainer, command });
}

function mark(context: Context, { pod }: Member, version: string | null) {
  return setMetadata(context, resources.Pod, pod, { annotations: { [upgradeMark]: version } });
}

function annotateManifest({ kube, cluster }: Context, annotations: Record<string, string | null>) {
  return kube.patch(resources.postgresql, cluster, { metadata: { uid: cluster.uid, annotations } });
}

export function startUpgrade(context: Context, primary: Member, version: string, instances: number) {
  const effect = { action: 'upgrade', kind: 'PostgreSQL', name: primary.name, detail: `to ${version}` };
  return context.perform({ ...effect, event: 'UpgradeStarted', disruptive: true }, async () => {
    await mark(context, primary, version);
    await shell(context, primary, start, String(instances));
  });
}

/** While the script runs it alone is in charge: it pauses Patroni, and stops and starts every member. */
export async function followUpgrade(context: Context, patroni: Patroni, primary: Member): Promise<Step> {
  const version = primary.pod.metadata.annotations?.[upgradeMark];
  const underWay = wait('Upgrading', `upgrading to PostgreSQL ${version} in ${primary.name}`);
  if (context.dryRun) return underWay;
  // A container that has stopped took the script with it.
  const [state, lastLine] = primary.started ? (await shell(context, primary, lookIn)).split('\n') : ['absent'];
  if (state === 'running') return underWay;

  if (state !== 'absent') {
    const report = await patroni.report(primary.pod).catch(() => undefined);
    // The script also succeeds when it finds nothing to do, which must not make it run over and over.
    const succeeded = state === '0' && (runningVersion([{ ...primary, report }]) ?? Number(version)) >= Number(version);
    const detail = succeeded ? `upgraded to ${version}` : `the upgrade to ${version} failed: ${lastLine}`;
    const effect = { action: 'update', kind: 'postgresql', name: context.cluster.name, detail };
    await context.perform({ ...effect, event: succeeded ? 'Upgraded' : 'UpgradeFailed' }, async () => {
      await annotateManifest(context, { [upgradeResults[succeeded ? 'success' : 'failure']]: timestamp(context.now) });
      await shell(context, primary, `rm -r ${stateDirectory}`);
    });
  }
  await context.perform({ action: 'update', kind: 'Pod', name: primary.name, detail: upgradeMark }, () =>
    mark(context, primary, null),
  );
  return { ...underWay, until: context.now };
}

/** A failure stops mattering once the data is at the wanted version, whichever of the two has moved. */
export async function forgetUpgradeFailure(context: Context, members: readonly Member[]): Promise<void> {
  const { cluster, config, perform } = context;
  const arrived = (runningVersion(members) ?? 0) >= Number(majorVersion(cluster, config));
  if (!arrived || cluster.annotations[upgradeResults.failure] === undefined) return;
  await perform({ action: 'update', kind: 'postgresql', name: cluster.name, detail: upgradeResults.failure }, () =>
    annotateManifest(context, { [upgradeResults.failure]: null }),
  );
}
