import { type Command, Option } from 'commander';
import { clusterStates } from '../../shared/contract/cluster-states.ts';
import {
  allNamespacesOption,
  countArgument,
  dashboardOptions,
  durationArgument,
  kubeOptions,
  namespaceOption,
  outputOption,
  sinceArgument,
  withOptions,
} from './options.ts';

const nameHelp = 'a cluster, or postgresql/NAME or externalpostgres/NAME';

const examples = (...lines: string[]) => `\nExamples:\n${lines.map((line) => `  pgherd ${line}`).join('\n')}`;

const waitOptions = () => [
  new Option('--no-wait', 'return as soon as the request is written'),
  new Option('--timeout <duration>', 'give up waiting after this time')
    .argParser(durationArgument)
    .default(300_000, '5m'),
];

/** The commands that show and steer running clusters. */
export function addFleetCommands(program: Command): void {
  addStatus(program);
  addHistory(program);
  addActions(program);
  withOptions(program.command('replay'), outputOption(), dashboardOptions(), kubeOptions())
    .summary('rebuild the projections from the event log')
    .description('Rebuild the projections from the event log, and name the clusters that this corrected.')
    .action(async (options) => (await import('./replay.ts')).replay(options));
}

function addStatus(program: Command): void {
  const command = program
    .command('status')
    .summary('show clusters, the failing ones first')
    .description('List clusters with their state and its cause, or show the conditions, members and users of one.')
    .argument('[name]', nameHelp)
    .option('-l, --selector <labels>', 'only clusters with these labels')
    .addOption(new Option('--state <states...>', 'only clusters in these states').choices(clusterStates))
    .option('--exit-code', 'exit with 2 unless every cluster shown is Ready');
  withOptions(command, namespaceOption(), allNamespacesOption(), outputOption(), kubeOptions())
    .addHelpText('after', examples('status -A --state Failing Degraded', 'status shop -n web'))
    .action(async (name, options) => (await import('./status.ts')).status(name, options));
}

function addHistory(program: Command): void {
  const command = program
    .command('history')
    .summary('show what changed, who changed it, and what pgherd did')
    .description('Show what changed, who changed it, and what pgherd did, oldest first. JSON has one record a line.')
    .argument('[name]', nameHelp)
    .option('-f, --follow', 'go on printing records as they come')
    .option('--since <when>', 'start this long ago (2h), or at this time', sinceArgument)
    .addOption(new Option('--tail <count>', 'start this many records ago').argParser(countArgument).conflicts('since'));
  withOptions(command, namespaceOption(), allNamespacesOption(), outputOption(), dashboardOptions(), kubeOptions())
    .addHelpText('after', examples('history shop --tail 20 --follow', 'history -A --since 24h -o json > audit.jsonl'))
    .action(async (name, options) => (await import('./history.ts')).history(name, options));
}

function addActions(program: Command): void {
  const action = (name: string, summary: string, ...options: Option[]) => {
    const command = program.command(name).description(summary).argument('<name>', nameHelp);
    return withOptions(command, options, namespaceOption(), outputOption(), kubeOptions());
  };
  const simple = {
    reconcile: 'check every part of a cluster now, and repair what differs',
    pause: 'stop applying anything to a cluster; the database keeps running',
    resume: 'apply what was held back, and carry on',
  } as const;
  for (const verb of ['reconcile', 'pause', 'resume'] as const) {
    action(verb, simple[verb]).action(async (name, options) =>
      (await import('./act.ts')).act(name, { action: verb }, options),
    );
  }

  const user = new Option('-u, --user <name>', 'the user whose credential to replace').makeOptionMandatory();
  const revoke = new Option('--revoke', 'after a leak: also end every older login and its connections');
  action('rotate', "replace a user's credential, and wait until it is published", user, revoke, ...waitOptions())
    .addHelpText('after', examples('rotate shop --user app', 'rotate shop --user app --revoke -n web'))
    .action(async (name, options) => {
      const { user, revoke } = options;
      await (await import('./act.ts')).act(name, { action: 'rotate', user, revoke }, options);
    });

  const candidate = new Option('--candidate <pod>', 'the replica to promote (default: the best one)');
  action('switchover', 'promote a replica, and wait until it leads', candidate, ...waitOptions())
    .addHelpText('after', examples('switchover shop', 'switchover shop --candidate shop-2'))
    .action(async (name, options) => {
      await (await import('./act.ts')).act(name, { action: 'switchover', candidate: options.candidate }, options);
    });
}
