import { Box, Button, Group, Timeline as Line, Stack, Text } from '@mantine/core';
import { History } from 'lucide-react';
import { useState } from 'react';
import type { HistoryAnswer, HistoryRecord } from '../../../../shared/contract/api.ts';
import { type TimelineEntry, timelineOf } from '../../../../shared/domain/timeline.ts';
import { shortDuration } from '../../../../shared/domain/wording.ts';
import { useLive } from '../api.ts';
import { Panel } from '../components/layout.tsx';
import { Empty, Loaded } from '../components/states.tsx';
import { Prose, When } from '../components/values.tsx';

const lengths = [60, 250, 1000];
const jobColors = { done: 'teal', waiting: 'blue', stalled: 'red', failed: 'red' };

/** A periodic check that found nothing would bury the changes. */
const isWorthShowing = ({ record, jobs }: TimelineEntry) => !record.job || jobs.some(({ quiet }) => !quiet);

export function Timeline(target: { kind: string; namespace: string; name: string }) {
  const [step, setStep] = useState(0);
  const query = useLive<HistoryAnswer>('/history', { ...target, limit: lengths[step] });
  return (
    <Panel title="Timeline">
      <Loaded query={query}>
        {({ records, more }) => {
          const entries = timelineOf(records).filter(isWorthShowing);
          if (entries.length === 0 && !more)
            return <Empty icon={History} title="No history is kept for this cluster" />;
          return (
            <Stack p="md">
              <Line bulletSize={12} lineWidth={2} mt={4}>
                {entries.map((entry) => (
                  <Line.Item key={entry.record.id} mt={entry === entries[0] ? 0 : 'md'}>
                    <Entry {...entry} />
                  </Line.Item>
                ))}
              </Line>
              {more && step < lengths.length - 1 && (
                <Button variant="default" onClick={() => setStep(step + 1)}>
                  Show earlier
                </Button>
              )}
              {more && step === lengths.length - 1 && (
                <Text size="xs" c="dimmed">
                  <Prose text="`pgherd history` prints the rest." />
                </Text>
              )}
            </Stack>
          );
        }}
      </Loaded>
    </Panel>
  );
}

const causes: Record<string, string> = {
  timer: 'scheduled run or retry',
  'redis-restart': 'check after a restart of Redis',
  'unreadable-event': 'check after an unreadable event',
};

function Entry({ record, jobs }: TimelineEntry) {
  const shown = jobs.filter(({ quiet }) => !quiet);
  const kinds = new Set(jobs.map(({ job }) => job?.kind));
  const quiet = [...kinds].filter((kind) => !shown.some(({ job }) => job?.kind === kind));
  const title = record.job
    ? (causes[record.job.cause] ?? 'a change of the configuration, or an earlier one')
    : record.summary;
  return (
    <Stack component="article" gap={4} mt={-4}>
      <Group justify="space-between" align="baseline" wrap="nowrap" fz="xs">
        <Text size="sm" fw={550}>
          <Prose text={title} />
          {record.actor && (
            <Text span inherit c="dimmed" fw={400} className="prose">
              {' '}
              by {record.actor}
            </Text>
          )}
        </Text>
        <When time={record.time} color="dimmed" />
      </Group>
      {shown.map((job) => (
        <Job key={job.id} {...job} />
      ))}
      {quiet.length > 0 && (
        <Text size="xs" c="dimmed">
          Nothing to change for {quiet.join(', ')}
        </Text>
      )}
    </Stack>
  );
}

function Job({ job, summary }: HistoryRecord) {
  if (!job) return null;
  return (
    <Box component="details" fz="xs" className="job" bd="1px solid var(--line)" bdrs="sm">
      <summary>
        <Text span inherit fw={600} c={`var(--mantine-color-${jobColors[job.state]}-text)`}>
          {job.kind}
        </Text>{' '}
        <Prose text={summary} />{' '}
        <Text span inherit c="dimmed" textWrap="nowrap">
          · {shortDuration(job.durationMs)}
        </Text>
      </summary>
      <ul className="prose">
        <li>waited {shortDuration(job.waitedMs)} in its queue</li>
        {job.effects.map(({ action, kind, name, detail }, index) => (
          <li key={index}>
            {action} {kind} <b>{name}</b>
            {detail && `: ${detail}`}
          </li>
        ))}
      </ul>
    </Box>
  );
}
