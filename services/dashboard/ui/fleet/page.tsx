import {
  Alert,
  Anchor,
  Badge,
  Code,
  Divider,
  Group,
  Kbd,
  Paper,
  Select,
  SimpleGrid,
  Text,
  TextInput,
} from '@mantine/core';
import { useDebouncedValue, useHotkeys } from '@mantine/hooks';
import { useMutation } from '@tanstack/react-query';
import { CalendarClock, Database, Search, SearchX, TriangleAlert } from 'lucide-react';
import { useRef } from 'react';
import { Link, useLocation } from 'wouter';
import type { ClusterSummary, FleetAnswer } from '../../../../shared/contract/api.ts';
import { clusterStates } from '../../../../shared/contract/cluster-states.ts';
import { call, searchOf, useLive } from '../api.ts';
import { useFilters } from '../components/filters.ts';
import { type Column, Page, Pager, Rows, Tile } from '../components/layout.tsx';
import { Empty, Loaded } from '../components/states.tsx';
import { ClusterLink, clusterPath, Nothing, Prose, StateBadge, stateStyles, When } from '../components/values.tsx';

const pageSize = 50;

const kinds = [
  { value: 'postgresql', label: 'In Kubernetes' },
  { value: 'ExternalPostgres', label: 'External' },
];

const columns: Column<ClusterSummary>[] = [
  { head: 'State', width: 130, cell: ({ state }) => <StateBadge state={state} /> },
  { head: 'Cluster', width: '18%', cell: ({ cluster }) => <ClusterLink cluster={cluster} /> },
  { head: 'Cause', cell: (summary) => <Cause {...summary} /> },
  { head: 'Members', width: 80, numeric: true, cell: ({ members }) => members || <Nothing /> },
  { head: 'Users', width: 70, numeric: true, cell: ({ users }) => users || <Nothing /> },
  { head: 'Next rotation', width: 120, numeric: true, cell: ({ nextRotation }) => <When time={nextRotation} /> },
  { head: 'Changed', width: 110, numeric: true, cell: ({ updatedAt }) => <When time={updatedAt} color="dimmed" /> },
];

function Cause({ state, reason, message, warnings }: ClusterSummary) {
  if (state === 'Ready') {
    return warnings > 0 ? <Badge color="yellow">{warnings === 1 ? '1 warning' : `${warnings} warnings`}</Badge> : null;
  }
  return (
    <Text inherit lineClamp={2} title={`${reason}: ${message}`}>
      <Prose text={message || reason} />
    </Text>
  );
}

export function FleetPage() {
  const { filters, page, change } = useFilters();
  const [search] = useDebouncedValue(filters.search, 120);
  const query = useLive<FleetAnswer>('/fleet', { ...filters, search, offset: (page - 1) * pageSize, limit: pageSize });
  return (
    <Page title="Fleet" lead="Every cluster that you may see, the failing ones first.">
      <Loaded query={query}>
        {(fleet) => (
          <>
            <SimpleGrid cols={{ base: 2, xs: 3, md: 6 }} spacing="sm">
              {clusterStates.map((state) => (
                <Tile
                  key={state}
                  label={state}
                  count={fleet.counts[state]}
                  color={stateStyles[state].color}
                  alarming={state === 'Failing' || state === 'Degraded'}
                  pressed={filters.state === state}
                  onClick={() => change({ state: filters.state === state ? undefined : state })}
                />
              ))}
            </SimpleGrid>
            <Notices {...fleet} />
            <Paper style={{ overflow: 'hidden' }}>
              <FilterBar fleet={fleet} />
              <Divider color="var(--line)" />
              <Clusters {...fleet} />
              <Pager page={page} size={pageSize} total={fleet.total} onChange={(page) => change({ page })} />
            </Paper>
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Notices({ configProblem, overdueRotations }: FleetAnswer) {
  return (
    <>
      {configProblem && (
        <Alert color="red" icon={<TriangleAlert size={18} />} title="The operator's configuration was rejected">
          <Prose text={configProblem} />
        </Alert>
      )}
      {overdueRotations > 0 && (
        <Alert color="orange" icon={<CalendarClock size={18} />} py="xs">
          {overdueRotations === 1 ? '1 credential is' : `${overdueRotations.toLocaleString()} credentials are`} overdue
          for rotation.{' '}
          <Anchor component={Link} href="/rotations?only=overdue" underline="always">
            See which
          </Anchor>
        </Alert>
      )}
    </>
  );
}

function FilterBar({ fleet }: { fleet: FleetAnswer }) {
  const { filters, change } = useFilters();
  const [, navigate] = useLocation();
  const searchBox = useRef<HTMLInputElement>(null);
  useHotkeys([['/', () => searchBox.current?.focus(), { usePhysicalKeys: false }]]);
  // The list may still show the matches of an earlier keystroke.
  const openFirst = useMutation({
    mutationFn: (search: string) => call<FleetAnswer>('GET', `/fleet${searchOf({ ...filters, search, limit: 1 })}`),
    onSuccess: ({ items: [first] }) => first && navigate(clusterPath(first.cluster)),
  });
  return (
    <Group p="sm" gap="sm">
      <TextInput
        ref={searchBox}
        type="search"
        flex="1 1 240px"
        aria-label="Search"
        aria-keyshortcuts="/"
        placeholder="Search by name, namespace or cause"
        maxLength={200}
        leftSection={<Search size={16} />}
        rightSection={filters.search ? undefined : <Kbd size="xs">/</Kbd>}
        defaultValue={filters.search}
        onChange={(event) => change({ search: event.currentTarget.value })}
        onKeyDown={({ key, currentTarget }) => key === 'Enter' && openFirst.mutate(currentTarget.value)}
      />
      <Select
        aria-label="Namespace"
        placeholder="All namespaces"
        data={fleet.namespaces}
        limit={100}
        searchable
        clearable
        value={filters.namespace ?? null}
        onChange={(namespace) => change({ namespace: namespace ?? undefined })}
      />
      <Select
        aria-label="Kind"
        placeholder="Both kinds"
        data={kinds}
        clearable
        w={160}
        value={filters.kind ?? null}
        onChange={(kind) => change({ kind: kind ?? undefined })}
      />
    </Group>
  );
}

function Clusters({ items, namespaces }: FleetAnswer) {
  if (items.length > 0)
    return <Rows rows={items} columns={columns} keyOf={({ cluster }) => cluster.uid} minWidth={900} />;
  if (namespaces.length > 0) {
    return (
      <Empty icon={SearchX} title="No cluster matches">
        Try fewer words, or clear a filter.
      </Empty>
    );
  }
  return (
    <Empty icon={Database} title="No clusters yet">
      Apply a <Code>postgresql</Code> or <Code>ExternalPostgres</Code> manifest, and it appears here. If you expected
      some, check that you may list them in their namespace.
    </Empty>
  );
}
