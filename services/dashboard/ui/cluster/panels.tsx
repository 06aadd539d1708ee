import { Badge, Group, Text, TextInput } from '@mantine/core';
import { Clock, Server, Users as UsersIcon } from 'lucide-react';
import { useState } from 'react';
import type { ClusterAnswer } from '../../../../shared/contract/api.ts';
import type { Condition } from '../../../../shared/contract/status.ts';
import type { MemberStatus, UserStatus } from '../../../../shared/contract/status-details.ts';
import { troubleOf } from '../../../../shared/domain/health.ts';
import { isOverdue } from '../../../../shared/domain/rotation-calendar.ts';
import { shortBytes } from '../../../../shared/domain/wording.ts';
import { type Column, Pager, Panel, Rows } from '../components/layout.tsx';
import { Empty } from '../components/states.tsx';
import { Nothing, Prose, stateStyles, When } from '../components/values.tsx';
import { RotateButton } from './actions.tsx';

function ConditionName({ type, status, troubled }: Condition & { troubled: boolean }) {
  const { color, icon: Icon } = stateStyles[status === 'True' ? 'Ready' : troubled ? 'Failing' : 'Progressing'];
  return (
    <Group gap={8} wrap="nowrap">
      <Icon size={16} color={`var(--mantine-color-${color}-6)`} role="img" aria-label={status} />
      {type}
    </Group>
  );
}

export function Conditions({ status }: ClusterAnswer) {
  const troubled = troubleOf(status) !== undefined;
  // These two repeat another condition, for the sake of deploy tools.
  const rows = status.conditions?.filter(({ type }) => type !== 'Stalled' && type !== 'Reconciling') ?? [];
  const columns: Column<Condition>[] = [
    { head: 'Condition', width: 170, cell: (condition) => <ConditionName {...condition} troubled={troubled} /> },
    {
      head: 'Reason',
      cell: ({ reason, message }) => (
        <>
          {reason}
          <Text size="xs" c="dimmed">
            <Prose text={message} />
          </Text>
        </>
      ),
    },
    {
      head: 'Since',
      numeric: true,
      cell: ({ lastTransitionTime }) => <When time={lastTransitionTime} color="dimmed" />,
    },
  ];
  return (
    <Panel title="Conditions">
      {rows.length > 0 ? (
        <Rows rows={rows} columns={columns} keyOf={({ type }) => type} />
      ) : (
        <Empty icon={Clock} title="No status yet" />
      )}
    </Panel>
  );
}

export function Members({ status: { members = [], primary } }: ClusterAnswer) {
  const columns: Column<MemberStatus>[] = [
    { head: 'Pod', cell: ({ name }) => name },
    {
      head: 'Role',
      cell: ({ name, role }) => <Badge color={name === primary ? undefined : 'gray'}>{role.replace('_', ' ')}</Badge>,
    },
    { head: 'State', cell: ({ state }) => state },
    { head: 'Node', cell: ({ node }) => node ?? <Nothing /> },
    {
      head: 'Lag',
      numeric: true,
      cell: ({ lagBytes }) => (lagBytes === undefined ? <Nothing /> : shortBytes(lagBytes)),
    },
  ];
  return (
    <Panel title="Members">
      {members.length > 0 ? (
        <Rows rows={members} columns={columns} keyOf={({ name }) => name} />
      ) : (
        <Empty icon={Server} title="No pods are running" />
      )}
    </Panel>
  );
}

const usersPerPage = 20;

export function Users({ cluster, mayAct, paused, status: { users = [] } }: ClusterAnswer) {
  const [{ search, page }, setView] = useState({ search: '', page: 1 });
  const found = users.filter(({ name }) => name.toLowerCase().includes(search.toLowerCase()));
  const columns: Column<UserStatus>[] = [
    { head: 'User', cell: (user) => <UserName {...user} /> },
    { head: 'Last rotation', cell: ({ lastRotation }) => <When time={lastRotation} /> },
    {
      head: 'Next rotation',
      cell: ({ nextRotation: due }) => (
        <When time={due} color={due && isOverdue(Date.parse(due), Date.now()) ? 'red' : undefined} />
      ),
    },
    {
      head: '',
      numeric: true,
      cell: ({ name, secret }) => secret && <RotateButton cluster={cluster} user={name} disabled={!mayAct || paused} />,
    },
  ];
  const filter = users.length > usersPerPage && (
    <TextInput
      size="xs"
      type="search"
      aria-label="Find a user"
      placeholder="Find a user"
      onChange={(event) => setView({ search: event.currentTarget.value, page: 1 })}
    />
  );
  return (
    <Panel title="Users" tools={filter}>
      {found.length > 0 ? (
        <Rows
          rows={found.slice((page - 1) * usersPerPage, page * usersPerPage)}
          columns={columns}
          keyOf={({ name }) => name}
        />
      ) : (
        <Empty icon={UsersIcon} title="No users to show" />
      )}
      <Pager page={page} size={usersPerPage} total={found.length} onChange={(page) => setView({ search, page })} />
    </Panel>
  );
}

function UserName({ name, login, secret, request, oldLogins = [] }: UserStatus) {
  return (
    <div className="prose">
      <Text span inherit fw={550}>
        {name}
      </Text>
      {login && login !== name && ` as ${login}`}
      <Text size="xs" c="dimmed">
        {secret}
      </Text>
      {oldLogins.map((old) => (
        <Text key={old.name} size="xs" c={old.connections > 0 ? 'var(--mantine-color-orange-text)' : 'dimmed'}>
          old login {old.name}: {old.connections} connected, ends{' '}
          {old.validUntil ? <When time={old.validUntil} /> : 'on request'}
        </Text>
      ))}
      {request?.state === 'refused' && (
        <Text size="xs" c="var(--mantine-color-red-text)">
          not rotated: {request.message}
        </Text>
      )}
    </div>
  );
}
