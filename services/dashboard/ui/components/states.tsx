import { Alert, Center, Loader, Stack, Text, ThemeIcon } from '@mantine/core';
import { CloudOff, Lock, type LucideIcon, SearchX, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { ApiError, isRefusal } from '../api.ts';

export function Empty({ icon: Icon, title, children }: { icon: LucideIcon; title: string; children?: ReactNode }) {
  return (
    <Stack align="center" gap={6} py={48} px="md" ta="center">
      <ThemeIcon variant="light" color="gray" size={44} radius="xl" mb={4}>
        <Icon size={22} />
      </ThemeIcon>
      <Text fw={600}>{title}</Text>
      <Text size="sm" c="dimmed" maw={560} className="prose">
        {children}
      </Text>
    </Stack>
  );
}

const failures: Record<number, { icon: LucideIcon; title: string }> = {
  403: { icon: Lock, title: 'You are not allowed to see this' },
  404: { icon: SearchX, title: 'Not found' },
};

interface LoadedProps<T> {
  query: { data: T | undefined; error: Error | null; dataUpdatedAt: number };
  children(data: T): ReactNode;
}

/** Shows an answer. During an outage the last one stays, marked as old: it is what an on-call engineer has left. */
export function Loaded<T>({ query: { data, error, dataUpdatedAt }, children }: LoadedProps<T>) {
  if (error && (data === undefined || isRefusal(error))) {
    const failure = (error instanceof ApiError && failures[error.status]) || {
      icon: CloudOff,
      title: 'This could not be loaded',
    };
    return (
      <div role="alert">
        <Empty {...failure}>{error.message}</Empty>
      </div>
    );
  }
  if (data === undefined) {
    return (
      <Center py={80}>
        <Loader size="sm" role="status" aria-label="Loading" />
      </Center>
    );
  }
  return (
    <>
      {error && (
        <Alert color="orange" icon={<TriangleAlert size={18} />} title="Not live">
          This is as of {new Date(dataUpdatedAt).toLocaleTimeString()}, because {error.message}. Trying again.
        </Alert>
      )}
      {children(data)}
    </>
  );
}
