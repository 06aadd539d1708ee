import {
  ActionIcon,
  AppShell,
  Button,
  Container,
  Group,
  Text,
  Tooltip,
  useComputedColorScheme,
  useMantineColorScheme,
} from '@mantine/core';
import { useHotkeys } from '@mantine/hooks';
import { Activity, CalendarClock, Database, LogOut, type LucideIcon, Moon, Sun } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link, useLocation } from 'wouter';
import type { SessionAnswer } from '../../../shared/contract/api.ts';
import { call, forgetSession } from './api.ts';

const sections = [
  { path: '/', label: 'Fleet', icon: Database, key: 'f' },
  { path: '/rotations', label: 'Rotations', icon: CalendarClock, key: 'r' },
  { path: '/queues', label: 'Queues', icon: Activity, key: 'q', clusterWide: true },
];

export function Shell({ session, children }: { session: SessionAnswer; children: ReactNode }) {
  const [location, navigate] = useLocation();
  const { toggleColorScheme } = useMantineColorScheme();
  const dark = useComputedColorScheme() === 'dark';
  const offered = sections.filter(({ clusterWide }) => session.clusterWide || !clusterWide);
  const current = location.startsWith('/clusters/') ? '/' : location;
  useHotkeys(offered.map(({ key, path }) => [key, () => navigate(path)]));

  return (
    <AppShell header={{ height: 56 }}>
      <Button component="a" href="#content" className="skip-link">
        Skip to the content
      </Button>
      <AppShell.Header>
        <Container size={1360} h="100%">
          <Group h="100%" gap="xs" wrap="nowrap">
            <img src="/ui/assets/logo.svg" alt="" width={26} />
            <Text fw={650} size="lg" mr="lg" visibleFrom="sm">
              pgherd
            </Text>
            <Group component="nav" gap={4} wrap="nowrap" flex={1}>
              {offered.map(({ path, label, icon: Icon, key }) => (
                <Button
                  key={path}
                  component={Link}
                  href={path}
                  px="sm"
                  variant={path === current ? 'light' : 'subtle'}
                  color={path === current ? undefined : 'gray'}
                  leftSection={<Icon size={16} />}
                  classNames={{ section: 'mantine-visible-from-sm' }}
                  title={`${label} (${key})`}
                  aria-keyshortcuts={key}
                  aria-current={path === current ? 'page' : undefined}
                >
                  {label}
                </Button>
              ))}
            </Group>
            <Text size="sm" c="dimmed" truncate maw={360} visibleFrom="md">
              {session.user}
            </Text>
            <Tool icon={dark ? Sun : Moon} label={dark ? 'Light theme' : 'Dark theme'} onClick={toggleColorScheme} />
            <Tool icon={LogOut} label="Sign out" onClick={() => call('DELETE', '/session').then(forgetSession)} />
          </Group>
        </Container>
      </AppShell.Header>
      <AppShell.Main id="content">
        <Container size={1360} py="lg">
          {children}
        </Container>
      </AppShell.Main>
    </AppShell>
  );
}

function Tool({ icon: Icon, label, onClick }: { icon: LucideIcon; label: string; onClick(): void }) {
  return (
    <Tooltip label={label}>
      <ActionIcon variant="subtle" color="gray" size="lg" aria-label={label} onClick={onClick}>
        <Icon size={18} />
      </ActionIcon>
    </Tooltip>
  );
}
