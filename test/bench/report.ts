import { writeFileSync } from 'node:fs';
import { median } from './results.ts';

const costs = { reads: 'API reads', writes: 'API writes', sql: 'SQL', cpuSeconds: 'CPU s', peakMB: 'Peak MB' };
const short = (value) => String(Number(value.toPrecision(3)));

function withRange(values) {
  const [least, most] = [Math.min(...values), Math.max(...values)];
  return `${Number(median(values).toPrecision(4))}${least < most ? ` (${least} to ${most})` : ''}`;
}

function groupBy(items, key) {
  const values = [...new Set(items.map((item) => item[key]))];
  return values.map((value) => [value, items.filter((item) => item[key] === value)]);
}

function summarise(samples) {
  return groupBy(samples, 'scenario').flatMap(([scenario, ofScenario]) => {
    const seconds = (runs) => runs.flatMap((run) => run.seconds ?? []);
    const ours = median(seconds(ofScenario.filter(({ contender }) => contender === 'pgherd')));
    return groupBy(ofScenario, 'contender').map(([contender, runs]) => {
      const times = seconds(runs);
      return {
        scenario,
        contender,
        runs,
        times,
        middle: median(times),
        ratio: contender === 'pgherd' ? Number.NaN : median(times) / ours,
      };
    });
  });
}

/** Prints a Markdown table of medians with their range, and draws the scenarios that have a rival. */
export function report({ samples, file }) {
  const rows = summarise(samples);
  const header = ['Scenario', 'Contender', 'Seconds', 'Range', 'Time / pgherd', ...Object.values(costs), 'Other'];
  const lines = rows.map(({ scenario, contender, runs, times, middle, ratio }) => {
    const medianOf = (key) => (key in runs[0] ? withRange(runs.map((run) => run[key])) : '');
    const others = Object.keys(runs[0]).filter(
      (key) => !['suite', 'scenario', 'contender', 'seconds'].includes(key) && !(key in costs),
    );
    return [
      scenario,
      contender,
      times.length > 0 ? short(middle) : '',
      times.length > 1 ? `${short(Math.min(...times))} to ${short(Math.max(...times))}` : '',
      ratio ? short(ratio) : '',
      ...Object.keys(costs).map(medianOf),
      others.map((key) => `${key} ${medianOf(key)}`).join(', '),
    ];
  });
  for (const cells of [header, header.map(() => '---'), ...lines]) console.log(`| ${cells.join(' | ')} |`);
  const contested = groupBy(rows, 'scenario').filter(([, contenders]) =>
    contenders.some(({ contender }) => ['tuned', 'stock'].includes(contender)),
  );
  writeFileSync(file.replace(/(\.json)?$/, '.svg'), chart(contested));
}

const colours = { pgherd: '#2563eb', tuned: '#f59e0b', stock: '#b45309', floor: '#9ca3af' };
const labels = { tuned: 'Zalando tuned', stock: 'Zalando stock' };

/** Each scenario has its own linear scale, since they range from milliseconds to minutes. */
function chart(scenarios) {
  const shapes = [];
  let y = 8;
  for (const [scenario, contenders] of scenarios) {
    const longest = Math.max(...contenders.map(({ middle }) => middle));
    shapes.push(`<text x="12" y="${y + 16}" font-weight="600">${scenario}</text>`);
    y += 24;
    for (const { contender, middle } of contenders) {
      const width = Math.max(1, Math.round((middle / longest) * 480));
      shapes.push(
        `<text x="120" y="${y + 12}" text-anchor="end">${labels[contender] ?? contender}</text>`,
        `<rect x="128" y="${y}" width="${width}" height="15" rx="2" fill="${colours[contender]}"/>`,
        `<text x="${134 + width}" y="${y + 12}">${short(middle)} s</text>`,
      );
      y += 19;
    }
    y += 6;
  }
  const frame = `width="700" height="${y + 8}"`;
  return `<svg xmlns="http://www.w3.org/2000/svg" ${frame} font-family="sans-serif" font-size="13" fill="#111827">
<title>Seconds per scenario; shorter is better</title>
<rect ${frame} fill="#fff"/>
${shapes.join('\n')}
</svg>
`;
}
