import { ActionIcon, Badge, Group, SimpleGrid, Text, UnstyledButton } from '@mantine/core';
import { ChevronLeft, ChevronRight } from 'lucide-react';
import { useState } from 'react';
import type { RotationsAnswer } from '../../../../shared/contract/api.ts';
import { Panel } from '../components/layout.tsx';

const weekdays = ['Mon', 'Tue', 'Wed', 'Thu', 'Fri', 'Sat', 'Sun'];
const compact = new Intl.NumberFormat('en', { notation: 'compact' });

const dayOf = (date: Date) => date.toISOString().slice(0, 10);

interface CalendarProps {
  days: RotationsAnswer['days'];
  chosen: string | undefined;
  onChoose(day: string | undefined): void;
}

export function Calendar({ days, chosen, onChoose }: CalendarProps) {
  const [start] = useState(() => new Date(chosen ?? Date.now()));
  const [monthsOn, setMonthsOn] = useState(0);
  const dateAt = (day: number) => new Date(Date.UTC(start.getUTCFullYear(), start.getUTCMonth() + monthsOn, day));
  const first = dateAt(1);
  const dates = Array.from({ length: 31 }, (_, index) => dateAt(index + 1)).filter(
    (date) => date.getUTCMonth() === first.getUTCMonth(),
  );
  const tools = (
    <Group gap={4}>
      <Text size="xs" c="dimmed" mr="xs">
        Days in UTC
      </Text>
      <ActionIcon variant="default" aria-label="Previous month" onClick={() => setMonthsOn(monthsOn - 1)}>
        <ChevronLeft size={16} />
      </ActionIcon>
      <ActionIcon variant="default" aria-label="Next month" onClick={() => setMonthsOn(monthsOn + 1)}>
        <ChevronRight size={16} />
      </ActionIcon>
    </Group>
  );
  return (
    <Panel title={first.toLocaleDateString('en', { month: 'long', year: 'numeric', timeZone: 'UTC' })} tools={tools}>
      <SimpleGrid cols={7} spacing={4} p="sm">
        {weekdays.map((weekday) => (
          <Text key={weekday} size="xs" c="dimmed" pl={6}>
            {weekday}
          </Text>
        ))}
        {dates.map((date) => {
          const day = dayOf(date);
          return (
            <Day
              key={day}
              date={date}
              {...days[day]}
              pressed={day === chosen}
              onClick={() => onChoose(day === chosen ? undefined : day)}
            />
          );
        })}
      </SimpleGrid>
    </Panel>
  );
}

interface DayProps {
  date: Date;
  due?: number;
  overdue?: number;
  pressed: boolean;
  onClick(): void;
}

function Day({ date, due = 0, overdue = 0, pressed, onClick }: DayProps) {
  const isToday = dayOf(date) === dayOf(new Date());
  return (
    <UnstyledButton
      className="day"
      style={{ gridColumnStart: date.getUTCDay() || 7 }}
      disabled={due + overdue === 0}
      aria-label={`${dayOf(date)}: ${due} due, ${overdue} overdue`}
      aria-pressed={pressed}
      aria-current={isToday ? 'date' : undefined}
      onClick={onClick}
    >
      <Text size="xs" fw={isToday ? 700 : 400} c={isToday ? 'var(--mantine-color-anchor)' : 'dimmed'}>
        {isToday ? 'Today' : date.getUTCDate()}
      </Text>
      {overdue > 0 && (
        <Badge size="sm" px={4} color="red" fullWidth>
          {compact.format(overdue)} <span className="mantine-visible-from-xs">late</span>
        </Badge>
      )}
      {due > 0 && (
        <Badge size="sm" px={4} fullWidth>
          {compact.format(due)} <span className="mantine-visible-from-xs">due</span>
        </Badge>
      )}
    </UnstyledButton>
  );
}
