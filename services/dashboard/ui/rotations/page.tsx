import { Badge, Button, Grid, SimpleGrid } from '@mantine/core';
import { CalendarCheck } from 'lucide-react';
import type { Rotation, RotationsAnswer } from '../../../../shared/contract/api.ts';
import { useLive } from '../api.ts';
import { RotateButton } from '../cluster/actions.tsx';
import { useFilters } from '../components/filters.ts';
import { type Column, Page, Pager, Panel, Rows, Tile } from '../components/layout.tsx';
import { Empty, Loaded } from '../components/states.tsx';
import { ClusterLink, Prose, When } from '../components/values.tsx';
import { Calendar } from './calendar.tsx';

const pageSize = 25;

const columns: Column<Rotation>[] = [
  { head: 'Due', cell: (rotation) => <Due {...rotation} /> },
  { head: 'User', cell: ({ user }) => <span className="prose">{user}</span> },
  { head: 'Cluster', cell: ({ cluster }) => <ClusterLink cluster={cluster} /> },
  { head: 'Last rotation', cell: ({ lastRotation }) => <When time={lastRotation} color="dimmed" /> },
  { head: '', numeric: true, cell: ({ cluster, user }) => <RotateButton cluster={cluster} user={user} /> },
];

function Due({ due, overdue }: Rotation) {
  if (!overdue) return <When time={due} />;
  return (
    <Badge color="red" miw="max-content">
      overdue, <When time={due} />
    </Badge>
  );
}

export function RotationsPage() {
  const { filters, page, change } = useFilters();
  const { day, only } = filters;
  const query = useLive<RotationsAnswer>('/rotations', { day, only, offset: (page - 1) * pageSize, limit: pageSize });
  const title = only ? 'Overdue' : day ? `Due on ${day}` : 'Next up';
  const showAll = (day || only) && (
    <Button size="xs" variant="subtle" onClick={() => change({ day: undefined, only: undefined })}>
      Show all
    </Button>
  );
  return (
    <Page title="Rotations" lead="When each credential is replaced next.">
      <Loaded query={query}>
        {({ counts, days, items, total }) => (
          <>
            <SimpleGrid cols={{ base: 2, md: 4 }} spacing="sm">
              <Tile
                label="Overdue"
                count={counts.overdue}
                color="red"
                alarming
                pressed={!!only}
                onClick={() => change({ day: undefined, only: only ? undefined : 'overdue' })}
              />
              <Tile label="Within 7 days" count={counts.week} color="orange" />
              <Tile label="Within 30 days" count={counts.month} color="blue" />
              <Tile label="Scheduled" count={counts.scheduled} color="gray" />
            </SimpleGrid>
            <Grid>
              <Grid.Col span={{ base: 12, lg: 5 }}>
                <Calendar days={days} chosen={day} onChoose={(day) => change({ day, only: undefined })} />
              </Grid.Col>
              <Grid.Col span={{ base: 12, lg: 7 }}>
                <Panel title={title} tools={showAll}>
                  {items.length > 0 ? (
                    <Rows rows={items} columns={columns} keyOf={({ cluster, user }) => `${cluster.uid}/${user}`} />
                  ) : (
                    <Empty
                      icon={CalendarCheck}
                      title={counts.scheduled > 0 ? 'Nothing is due' : 'No rotation is scheduled'}
                    >
                      {counts.scheduled === 0 && (
                        <Prose text="List a user under `usersWithSecretRotation`, or set `enable_password_rotation`." />
                      )}
                    </Empty>
                  )}
                  <Pager page={page} size={pageSize} total={total} onChange={(page) => change({ page })} />
                </Panel>
              </Grid.Col>
            </Grid>
          </>
        )}
      </Loaded>
    </Page>
  );
}
