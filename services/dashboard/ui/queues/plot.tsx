import { Box, useComputedColorScheme } from '@mantine/core';
import { useElementSize } from '@mantine/hooks';
import { useEffect, useRef, useState } from 'react';
import UPlot from 'uplot';
import { Panel } from '../components/layout.tsx';

export interface Series {
  name: string;
  color: string;
  values: number[];
}

interface PlotProps {
  title: string;
  times: number[];
  series: Series[];
  /** Must keep its identity between renders. */
  format(value: number): string;
}

const height = 180;

function axesFor(dark: boolean, format: PlotProps['format']): UPlot.Axis[] {
  const grid = { stroke: dark ? '#2a2e38' : '#e9ecf0', width: 1 };
  const axis = { stroke: dark ? '#969dab' : '#646c7a', font: '11px Inter, sans-serif', ticks: { show: false }, grid };
  const clock = (seconds: number) => new Date(seconds * 1000).toTimeString().slice(0, 5);
  return [
    {
      ...axis,
      size: 28,
      incrs: [60, 120, 300, 600, 900, 1800],
      grid: { show: false },
      values: (_, ticks) => ticks.map(clock),
    },
    { ...axis, size: 60, values: (_, ticks) => ticks.map(format) },
  ];
}

export function Plot({ title, times, series, format }: PlotProps) {
  const { ref: frame, width } = useElementSize();
  const target = useRef<HTMLDivElement>(null);
  const dark = useComputedColorScheme() === 'dark';
  const [plot, setPlot] = useState<UPlot>();
  // By value, so that new numbers alone do not build the plot again.
  const lines = JSON.stringify(series.map(({ name, color }) => ({ name, color })));

  useEffect(() => {
    if (!target.current || width === 0) return undefined;
    const drawn = (JSON.parse(lines) as Omit<Series, 'values'>[]).map(({ name, color }) => ({
      label: name,
      stroke: color,
      fill: `${color}14`,
      width: 1.5,
      points: { show: false },
      value: (_: UPlot, value: number | null) => (value === null ? '' : format(value)),
    }));
    const options: UPlot.Options = {
      width,
      height,
      series: [{ value: (_, time) => (time === null ? '' : new Date(time * 1000).toLocaleTimeString()) }, ...drawn],
      axes: axesFor(dark, format),
      scales: { y: { range: (_plot, _min, max) => [0, Math.max(max * 1.1, 1)] } },
      legend: { markers: { width: 0, fill: (_, index) => drawn[index - 1]?.stroke ?? '' } },
      cursor: { y: false, drag: { x: false }, sync: { key: 'queues' } },
    };
    const created = new UPlot(options, undefined, target.current);
    setPlot(created);
    return () => created.destroy();
  }, [width, dark, lines, format]);

  useEffect(() => {
    if (plot?.series.length === series.length + 1) plot.setData([times, ...series.map(({ values }) => values)]);
  }, [plot, times, series]);

  return (
    <Panel title={title}>
      <Box p="sm" mih={height + 56}>
        <div ref={frame}>
          <div ref={target} />
        </div>
      </Box>
    </Panel>
  );
}
