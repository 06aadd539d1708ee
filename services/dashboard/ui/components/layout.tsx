import { Box, Divider, Group, Pagination, Paper, Stack, Table, Text, Title, UnstyledButton } from '@mantine/core';
import { useDocumentTitle } from '@mantine/hooks';
import type { ReactNode } from 'react';

interface PageProps {
  title: string;
  badge?: ReactNode;
  lead?: ReactNode;
  tools?: ReactNode;
  children: ReactNode;
}

export function Page({ title, badge, lead, tools, children }: PageProps) {
  useDocumentTitle(`${title} · pgherd`);
  return (
    <Stack>
      <Group justify="space-between" align="flex-end">
        <div>
          <Group gap="sm">
            <Title order={1} size="h2" className="prose">
              {title}
            </Title>
            {badge}
          </Group>
          <Text size="sm" c="dimmed">
            {lead}
          </Text>
        </div>
        {tools}
      </Group>
      {children}
    </Stack>
  );
}

export function Panel({ title, tools, children }: { title: string; tools?: ReactNode; children: ReactNode }) {
  return (
    <Paper component="section" aria-label={title} miw={0} style={{ overflow: 'hidden' }}>
      <Group justify="space-between" px="md" py={6} mih={46}>
        <Title order={2} size="sm">
          {title}
        </Title>
        {tools}
      </Group>
      <Divider color="var(--line)" />
      {children}
    </Paper>
  );
}

interface TileProps {
  label: string;
  count: number;
  color: string;
  /** Colours the number too, unless it is zero. */
  alarming?: boolean;
  pressed?: boolean;
  onClick?(): void;
}

/** A count. With `onClick` it is also a filter. */
export function Tile({ label, count, color, alarming, pressed, onClick }: TileProps) {
  const content = (
    <>
      <Group gap={8} wrap="nowrap">
        <Box w={8} h={8} bdrs="xl" bg={`${color}.6`} />
        <Text size="sm" c="dimmed">
          {label}
        </Text>
      </Group>
      <Text
        fz={26}
        fw={600}
        lh={1.3}
        c={count === 0 ? 'dimmed' : alarming ? `var(--mantine-color-${color}-text)` : undefined}
      >
        {count.toLocaleString()}
      </Text>
    </>
  );
  if (!onClick) return <div className="tile">{content}</div>;
  return (
    <UnstyledButton className="tile" aria-pressed={pressed} onClick={onClick}>
      {content}
    </UnstyledButton>
  );
}

export interface Column<Row> {
  head: string;
  width?: number | string;
  numeric?: boolean;
  cell(row: Row): ReactNode;
}

interface RowsProps<Row> {
  rows: readonly Row[];
  columns: Column<Row>[];
  keyOf(row: Row): string;
  minWidth?: number;
}

export function Rows<Row>({ rows, columns, keyOf, minWidth = 520 }: RowsProps<Row>) {
  const align = ({ numeric }: Column<Row>) => (numeric ? 'right' : undefined);
  return (
    <Table.ScrollContainer minWidth={minWidth} type="native">
      <Table highlightOnHover>
        <Table.Thead>
          <Table.Tr>
            {columns.map((column) => (
              <Table.Th key={column.head} w={column.width} ta={align(column)}>
                {column.head}
              </Table.Th>
            ))}
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>
          {rows.map((row) => (
            <Table.Tr key={keyOf(row)}>
              {columns.map((column) => (
                <Table.Td key={column.head} ta={align(column)}>
                  {column.cell(row)}
                </Table.Td>
              ))}
            </Table.Tr>
          ))}
        </Table.Tbody>
      </Table>
    </Table.ScrollContainer>
  );
}

interface PagerProps {
  page: number;
  size: number;
  total: number;
  onChange(page: number): void;
}

export function Pager({ page, size, total, onChange }: PagerProps) {
  if (total <= size && page === 1) return null;
  const [first, last] = [(page - 1) * size + 1, page * size].map((position) =>
    Math.min(position, total).toLocaleString(),
  );
  return (
    <Group justify="space-between" px="md" py="sm" style={{ borderTop: '1px solid var(--line)' }}>
      <Text size="sm" c="dimmed">
        {first}–{last} of {total.toLocaleString()}
      </Text>
      <Pagination
        size="sm"
        total={Math.ceil(total / size)}
        value={page}
        onChange={onChange}
        getControlProps={(control) => ({ 'aria-label': `${control} page` })}
      />
    </Group>
  );
}
