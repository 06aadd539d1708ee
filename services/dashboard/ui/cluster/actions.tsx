import { Alert, Button, type ButtonProps, Checkbox, Group, Modal, Stack, Text } from '@mantine/core';
import { useDisclosure } from '@mantine/hooks';
import { useMutation } from '@tanstack/react-query';
import { ArrowLeftRight, Check, KeyRound, type LucideIcon, Pause, Play, RefreshCw } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Action, ClusterAnswer } from '../../../../shared/contract/api.ts';
import type { ClusterRef } from '../../../../shared/contract/cluster.ts';
import { call, queryClient } from '../api.ts';
import { clusterPath } from '../components/values.tsx';

interface ActionProps extends Pick<ButtonProps, 'size' | 'disabled'> {
  cluster: ClusterRef;
  action: Action;
  label: string;
  icon: LucideIcon;
  /** With a question, the action waits for a confirmation, and the children explain it. */
  question?: string;
  danger?: boolean;
  onClose?(): void;
  children?: ReactNode;
}

function ActionButton({ cluster, action, label, icon, question, danger, onClose, children, ...look }: ActionProps) {
  const [opened, { open, close }] = useDisclosure(false, { onClose });
  const request = useMutation({
    mutationFn: () => call('POST', `${clusterPath(cluster)}/actions`, action),
    onError: open,
    async onSuccess() {
      close();
      setTimeout(() => request.reset(), 2000);
      await queryClient.invalidateQueries({ queryKey: ['live'] });
    },
  });
  const Icon = request.isSuccess ? Check : icon;
  const start = () => {
    request.reset();
    if (question) open();
    else request.mutate();
  };
  return (
    <>
      <Button variant="default" leftSection={<Icon size={15} />} loading={request.isPending} onClick={start} {...look}>
        {label}
      </Button>
      <Modal
        opened={opened}
        onClose={close}
        title={
          <Text span fw={600}>
            {question ?? label}
          </Text>
        }
        closeButtonProps={{ 'aria-label': 'Close' }}
        centered
      >
        <Stack fz="sm">
          {children}
          {request.error && <Alert color="red">{request.error.message}</Alert>}
          <Group justify="flex-end">
            <Button variant="default" onClick={close} data-autofocus>
              Cancel
            </Button>
            <Button color={danger ? 'red' : undefined} loading={request.isPending} onClick={() => request.mutate()}>
              {label}
            </Button>
          </Group>
        </Stack>
      </Modal>
    </>
  );
}

export function ClusterActions({ cluster, paused, mayAct, status }: ClusterAnswer) {
  if (!mayAct) {
    return (
      <Text size="sm" c="dimmed">
        You may view this cluster, but not change it.
      </Text>
    );
  }
  if (paused)
    return <ActionButton key="resume" cluster={cluster} action={{ action: 'resume' }} label="Resume" icon={Play} />;
  return (
    <Group gap="xs">
      <ActionButton cluster={cluster} action={{ action: 'reconcile' }} label="Reconcile now" icon={RefreshCw} />
      {(status.members?.length ?? 0) > 1 && (
        <ActionButton
          cluster={cluster}
          action={{ action: 'switchover' }}
          label="Switch over"
          icon={ArrowLeftRight}
          question={`Switch ${cluster.name} over to a replica?`}
          danger
        >
          Connections to the primary end, and writes pause for some seconds.
        </ActionButton>
      )}
      <ActionButton
        cluster={cluster}
        action={{ action: 'pause' }}
        label="Pause"
        icon={Pause}
        question={`Pause ${cluster.name}?`}
      >
        The database keeps running. Until you resume it, pgherd applies no edit, repairs nothing and rotates no
        credential.
      </ActionButton>
    </Group>
  );
}

export function RotateButton({ cluster, user, disabled }: { cluster: ClusterRef; user: string; disabled?: boolean }) {
  const [revoke, setRevoke] = useState(false);
  return (
    <ActionButton
      cluster={cluster}
      action={{ action: 'rotate', user, revoke }}
      label="Rotate now"
      icon={KeyRound}
      question={`Rotate ${user} on ${cluster.name}?`}
      size="xs"
      danger={revoke}
      disabled={disabled}
      onClose={() => setRevoke(false)}
    >
      Its Secret gets a new password, which applications must read again.
      <Checkbox
        label="The old password has leaked"
        description="Also ends every older login of this user, and their connections."
        checked={revoke}
        onChange={(event) => setRevoke(event.currentTarget.checked)}
      />
    </ActionButton>
  );
}
