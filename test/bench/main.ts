import { resolve } from 'node:path';
import { Command, Option } from 'commander';
import { installPrograms } from '../../services/sandbox/programs.ts';
import { report } from './report.ts';
import { Results } from './results.ts';
import { bedSuite } from './suites/bed.ts';
import { featuresSuite } from './suites/features.ts';
import { fleetSuite } from './suites/fleet.ts';
import { scaleSuite } from './suites/scale.ts';
import { workersSuite } from './suites/workers.ts';

const suites = { fleet: fleetSuite, scale: scaleSuite, workers: workersSuite, features: featuresSuite, bed: bedSuite };

const options = new Command('npm run bench --')
  .description(
    "Measures pgherd, and with --peer Zalando's operator beside it. Needs Linux and root. A run replaces the results of its suites and keeps the others.",
  )
  .option('--peer <path>', "Zalando's operator v2.0.1", (path) => resolve(path))
  .addOption(new Option('--suite <names...>').choices(Object.keys(suites)).default(Object.keys(suites)))
  .option('--only <contenders...>', 'of floor, pgherd, tuned and stock')
  .option('--repeats <count>', 'runs of each scenario, each on fresh servers but for those on the bed', Number, 3)
  .option('--clusters <count>', 'the size of the fleet; stock runs a tenth of it, and scale ten times it', Number, 500)
  .option('--peer-workers <count>', '`workers` of the tuned peer', '128')
  .option('--out <file>', 'the results as JSON, with a chart beside them', 'bench-results.json')
  .addOption(new Option('--stage <name>').hideHelp())
  .addOption(new Option('--bin <dir>').hideHelp())
  .addOption(new Option('--etcd <path>').hideHelp())
  .parse()
  .opts();

const results = new Results(options.out);
const wanted = (contender) =>
  (options.only?.includes(contender) ?? true) && (options.peer || !['tuned', 'stock'].includes(contender));

if (options.stage === 'install') console.log(await installPrograms({ env: process.env }));
else if (options.stage === 'needs-bed') process.exit(options.suite.includes('bed') ? 0 : 1);
else if (options.stage === 'report') report(results);
else {
  for (const name of options.suite.filter((suite) => (suite === 'bed') === (options.stage === 'bed'))) {
    await suites[name]({ ...options, wanted }, results.replace(name));
  }
}
process.exit();
