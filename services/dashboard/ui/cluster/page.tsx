import { Alert, Anchor, Grid, Group, Paper, Stack, Text } from '@mantine/core';
import { TriangleAlert } from 'lucide-react';
import { Link } from 'wouter';
import type { ClusterAnswer } from '../../../../shared/contract/api.ts';
import { searchOf, useLive } from '../api.ts';
import { Page } from '../components/layout.tsx';
import { Loaded } from '../components/states.tsx';
import { clusterPath, Prose, StateBadge, stateStyles, When } from '../components/values.tsx';
import { ClusterActions } from './actions.tsx';
import { Conditions, Members, Users } from './panels.tsx';
import { Timeline } from './timeline.tsx';

export function ClusterPage({ kind, namespace, name }: { kind: string; namespace: string; name: string }) {
  const target = { kind, namespace, name };
  const query = useLive<ClusterAnswer>(clusterPath(target));
  const shown = query.error ? undefined : query.data;
  const lead = (
    <>
      {kind} in{' '}
      <Anchor component={Link} href={`/${searchOf({ namespace })}`}>
        {namespace}
      </Anchor>
    </>
  );
  return (
    <Page
      title={name}
      lead={lead}
      badge={shown && <StateBadge state={shown.state} />}
      tools={shown && <ClusterActions {...shown} />}
    >
      {shown && <Notices {...shown} />}
      <Grid>
        <Grid.Col span={{ base: 12, lg: 7 }}>
          <Stack>
            <Loaded query={query}>
              {(answer) => (
                <>
                  <Facts {...answer} />
                  {kind === 'postgresql' && <Members {...answer} />}
                  <Users {...answer} />
                  <Conditions {...answer} />
                </>
              )}
            </Loaded>
          </Stack>
        </Grid.Col>
        <Grid.Col span={{ base: 12, lg: 5 }}>
          <Timeline {...target} />
        </Grid.Col>
      </Grid>
    </Page>
  );
}

function Notices({ state, reason, message, status }: ClusterAnswer) {
  const { color, icon: Icon } = stateStyles[state];
  return (
    <>
      {state !== 'Ready' && (
        <Alert color={color} icon={<Icon size={18} />} title={reason}>
          <Prose text={message} />
        </Alert>
      )}
      {status.warnings && (
        <Alert color="yellow" icon={<TriangleAlert size={18} />} title="Worth a look">
          {status.warnings.map((warning) => (
            <div key={warning}>
              <Prose text={warning} />
            </div>
          ))}
        </Alert>
      )}
    </>
  );
}

function Facts({ facts, status: { backup } }: ClusterAnswer) {
  const entries = Object.entries({ ...facts, ...(backup && { 'Last backup': <When time={backup.lastSuccess} /> }) });
  if (entries.length === 0) return null;
  return (
    <Paper px="md" py="sm">
      <Group component="dl" m={0} style={{ gap: '8px 32px' }}>
        {entries.map(([label, value]) => (
          <div key={label}>
            <Text component="dt" size="xs" c="dimmed">
              {label}
            </Text>
            <Text component="dd" size="sm" fw={550} className="prose">
              {value}
            </Text>
          </div>
        ))}
      </Group>
    </Paper>
  );
}
