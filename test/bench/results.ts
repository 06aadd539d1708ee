import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { cpus, totalmem } from 'node:os';

export const percentile = (values, share) =>
  values.toSorted((a, b) => a - b)[Math.max(0, Math.ceil(share * values.length) - 1)];
export const median = (values) =>
  (percentile(values, 0.5) -
    percentile(
      values.map((value) => -value),
      0.5,
    )) /
  2;

/** One sample per run of a scenario by a contender, kept in a JSON file. */
export class Results {
  constructor(file) {
    this.file = file;
    this.samples = existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')).samples : [];
  }

  /** Forgets a suite's samples, and returns the function that records its new ones. */
  replace(suite) {
    this.samples = this.samples.filter((sample) => sample.suite !== suite);
    return (scenario, contender, measured) => {
      const rounded = Object.fromEntries(
        Object.entries(measured).map(([key, value]) => [key, Number(value.toPrecision(4))]),
      );
      console.error(`${scenario} | ${contender} | ${JSON.stringify(rounded)}`);
      this.samples.push({ suite, scenario, contender, ...rounded });
      const machine = {
        cores: cpus().length,
        cpu: cpus()[0].model,
        memoryGiB: Math.round(totalmem() / 2 ** 30),
        node: process.version,
      };
      writeFileSync(this.file, `${JSON.stringify({ machine, samples: this.samples }, null, 2)}\n`);
    };
  }
}
