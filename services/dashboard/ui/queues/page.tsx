import { Badge, Box, Button, Group, SegmentedControl, SimpleGrid, Text } from '@mantine/core';
import { ExternalLink, ServerOff } from 'lucide-react';
import { useState } from 'react';
import type { QueueActivity, QueuesAnswer } from '../../../../shared/contract/api.ts';
import { shortDuration } from '../../../../shared/domain/wording.ts';
import { useLive } from '../api.ts';
import { type Column, Page, Panel, Rows } from '../components/layout.tsx';
import { Empty, Loaded } from '../components/states.tsx';
import { Nothing } from '../components/values.tsx';
import { Plot } from './plot.tsx';

type Queue = QueuesAnswer['queues'][number] & { color: string };
type Worker = QueuesAnswer['workers'][number];

const colors = [
  '#4c6ef5',
  '#12b886',
  '#f59f00',
  '#be4bdb',
  '#15aabf',
  '#fa5252',
  '#82c91e',
  '#e64980',
  '#868e96',
  '#a9744f',
];
const spans = ['5', '15', '60'].map((value) => ({ value, label: `${value} min` }));

const amount = (value: number) => value.toLocaleString(undefined, { maximumFractionDigits: 2 });
const duration = (ms: number) =>
  ms < 1000 ? `${amount(ms < 10 ? ms : Math.round(ms))} ms` : `${amount(Math.round(ms / 100) / 10)} s`;
const total = ({ activity }: Queue, measure: keyof QueueActivity) =>
  activity.reduce((sum, step) => sum + step[measure], 0);

const queueColumns: Column<Queue>[] = [
  {
    head: 'Queue',
    cell: ({ name, color }) => (
      <Group gap={8} wrap="nowrap">
        <Box w={10} h={10} bdrs={3} bg={color} />
        {name}
      </Group>
    ),
  },
  { head: 'Waiting', numeric: true, cell: ({ waiting }) => amount(waiting) },
  { head: 'Active', numeric: true, cell: ({ active }) => amount(active) },
  { head: 'Oldest', numeric: true, cell: ({ oldestMs }) => (oldestMs > 0 ? shortDuration(oldestMs) : <Nothing />) },
  { head: 'Jobs', numeric: true, cell: (queue) => amount(total(queue, 'jobs')) },
  { head: 'Failures', numeric: true, cell: (queue) => amount(total(queue, 'failures')) },
  { head: 'Workers', numeric: true, cell: ({ workers }) => workers || <Badge color="red">none</Badge> },
];

export function QueuesPage() {
  const [minutes, setMinutes] = useState('15');
  const query = useLive<QueuesAnswer>('/queues', { minutes });
  const tools = (
    <Group gap="xs">
      <SegmentedControl aria-label="Time span" data={spans} value={minutes} onChange={setMinutes} />
      <Button component="a" href="/queues/" variant="default" rightSection={<ExternalLink size={15} />}>
        Bull Board
      </Button>
    </Group>
  );
  return (
    <Page title="Queues" lead="The work that events have caused, and who is doing it." tools={query.data && tools}>
      <Loaded query={query}>{(answer) => <Overview {...answer} />}</Loaded>
    </Page>
  );
}

function Overview({ times, pointSeconds, workers, ...answer }: QueuesAnswer) {
  const queues = answer.queues.map((queue, index) => ({ ...queue, color: colors[index % colors.length] ?? '' }));
  const busy = queues.filter((queue) => total(queue, 'jobs') + total(queue, 'depth') > 0);
  const plot = (title: string, format: typeof amount, read: (step: QueueActivity) => number) => {
    const series = (busy.length > 0 ? busy : queues).map((queue) => ({ ...queue, values: queue.activity.map(read) }));
    return <Plot title={title} times={times} series={series} format={format} />;
  };
  return (
    <SimpleGrid cols={{ base: 1, md: 2 }} style={{ alignItems: 'start' }}>
      {plot('Depth: jobs waiting', amount, ({ depth }) => depth)}
      {plot('Throughput: jobs a second', amount, ({ jobs }) => jobs / pointSeconds)}
      {plot('Wait: mean time in the queue', duration, ({ jobs, waitedMs }) => waitedMs / (jobs || 1))}
      {plot('Failures: failed or stalled jobs a second', amount, ({ failures }) => failures / pointSeconds)}
      <Panel title="By queue">
        <Rows rows={queues} columns={queueColumns} keyOf={({ name }) => name} />
      </Panel>
      <Workers workers={workers} queueCount={queues.length} />
    </SimpleGrid>
  );
}

function Workers({ workers, queueCount }: { workers: Worker[]; queueCount: number }) {
  const columns: Column<Worker>[] = [
    {
      head: 'Worker',
      cell: ({ name, address }) => (
        <div className="prose">
          {name}
          <Text size="xs" c="dimmed">
            {address}
          </Text>
        </div>
      ),
    },
    { head: 'Serves', cell: ({ queues }) => (queues.length === queueCount ? 'all queues' : queues.join(', ')) },
    { head: 'Connected', numeric: true, cell: ({ connectedSeconds }) => shortDuration(connectedSeconds * 1000) },
  ];
  return (
    <Panel title="Live workers">
      {workers.length > 0 ? (
        <Rows rows={workers} columns={columns} keyOf={({ name }) => name} />
      ) : (
        <Empty icon={ServerOff} title="No worker is connected">
          Jobs wait until one is. A Redis that forbids CLIENT LIST shows none either.
        </Empty>
      )}
    </Panel>
  );
}
