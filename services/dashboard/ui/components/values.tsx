import { Anchor, Badge, Code, Text } from '@mantine/core';
import { useInterval } from '@mantine/hooks';
import { CircleCheck, CirclePause, CircleX, Clock, type LucideIcon, Trash2, TriangleAlert } from 'lucide-react';
import { useState } from 'react';
import { Link } from 'wouter';
import type { ClusterRef } from '../../../../shared/contract/cluster.ts';
import type { ClusterState } from '../../../../shared/contract/cluster-states.ts';
import { relativeTime } from '../../../../shared/domain/wording.ts';

export const stateStyles: Record<ClusterState, { color: string; icon: LucideIcon }> = {
  Failing: { color: 'red', icon: CircleX },
  Degraded: { color: 'orange', icon: TriangleAlert },
  Progressing: { color: 'blue', icon: Clock },
  Deleting: { color: 'grape', icon: Trash2 },
  Paused: { color: 'gray', icon: CirclePause },
  Ready: { color: 'teal', icon: CircleCheck },
};

export function StateBadge({ state }: { state: ClusterState }) {
  const { color, icon: Icon } = stateStyles[state];
  return (
    <Badge color={color} leftSection={<Icon size={13} />} h={24} px={8} fz="xs" miw="max-content">
      {state}
    </Badge>
  );
}

export const clusterPath = ({ kind, namespace, name }: { kind: string; namespace: string; name: string }) =>
  `/clusters/${[kind, namespace, name].map(encodeURIComponent).join('/')}`;

export function ClusterLink({ cluster }: { cluster: ClusterRef }) {
  return (
    <>
      <Anchor component={Link} href={clusterPath(cluster)} fw={550}>
        {cluster.name}
      </Anchor>
      <Text size="xs" c="dimmed">
        {cluster.namespace}
        {cluster.kind === 'ExternalPostgres' && ' · external'}
      </Text>
    </>
  );
}

export const Nothing = () => (
  <Text span inherit c="dimmed">
    –
  </Text>
);

/** A time from now, with the exact one as its tooltip. */
export function When({ time, color }: { time: string | number | undefined; color?: string }) {
  const [, setTick] = useState(0);
  useInterval(() => setTick(Date.now()), 5000, { autoInvoke: true });
  if (!time) return <Nothing />;
  const date = new Date(time);
  return (
    <Text component="time" inherit c={color} dateTime={date.toJSON()} title={date.toLocaleString()} textWrap="nowrap">
      {relativeTime(date.getTime(), Date.now())}
    </Text>
  );
}

/** Sets what stands between backticks as code. Nothing else is markup. */
export function Prose({ text }: { text: string }) {
  return (
    <span className="prose">
      {text.split(/`([^`]+)`/).map((part, index) => (index % 2 === 1 ? <Code key={index}>{part}</Code> : part))}
    </span>
  );
}
