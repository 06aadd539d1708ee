import { Button, Center, Code, Group, Paper, PasswordInput, Stack, Text, Title } from '@mantine/core';
import { useDocumentTitle } from '@mantine/hooks';
import { useMutation } from '@tanstack/react-query';
import { useState } from 'react';
import type { SessionAnswer } from '../../../shared/contract/api.ts';
import { call, queryClient, sessionKey } from './api.ts';

export function SignIn() {
  useDocumentTitle('Sign in · pgherd');
  const [token, setToken] = useState('');
  const signIn = useMutation({
    mutationFn: () => call<SessionAnswer>('POST', '/session', { token }),
    onSuccess: (session) => queryClient.setQueryData(sessionKey, session),
  });
  return (
    <Center component="main" h="100vh" p="md">
      <Paper p="xl" w={440} shadow="xs">
        <form
          onSubmit={(event) => {
            event.preventDefault();
            signIn.mutate();
          }}
        >
          <Stack>
            <Group gap="sm">
              <img src="/ui/assets/logo.svg" alt="" width={32} />
              <Title order={1} size="h3">
                Sign in to pgherd
              </Title>
            </Group>
            <Text size="sm" c="dimmed">
              You will see and change only the clusters that Kubernetes lets you see and change.
            </Text>
            <PasswordInput
              label="Kubernetes token"
              autoComplete="off"
              autoFocus
              value={token}
              onChange={(event) => setToken(event.currentTarget.value)}
              error={signIn.error?.message}
            />
            <Button type="submit" loading={signIn.isPending} disabled={token.trim() === ''}>
              Sign in
            </Button>
            <Text size="xs" c="dimmed">
              Use the token of your identity provider, or make one for a service account with{' '}
              <Code>kubectl create token NAME</Code>
            </Text>
          </Stack>
        </form>
      </Paper>
    </Center>
  );
}
