import { Center } from '@mantine/core';
import { useWindowEvent } from '@mantine/hooks';
import { useQuery } from '@tanstack/react-query';
import { Compass } from 'lucide-react';
import { Route, Switch } from 'wouter';
import type { SessionAnswer } from '../../../shared/contract/api.ts';
import { call, isRefusal, refreshMs, sessionKey } from './api.ts';
import { ClusterPage } from './cluster/page.tsx';
import { Empty, Loaded } from './components/states.tsx';
import { FleetPage } from './fleet/page.tsx';
import { QueuesPage } from './queues/page.tsx';
import { RotationsPage } from './rotations/page.tsx';
import { Shell } from './shell.tsx';
import { SignIn } from './sign-in.tsx';

/** A link signs in by `#token=...`. A fragment reaches no server's log, and it leaves the address bar at once. */
function takeLinkedToken(): string | null {
  const token = new URLSearchParams(location.hash.slice(1)).get('token');
  if (token) history.replaceState(null, '', location.pathname + location.search);
  return token;
}

async function findSession(): Promise<SessionAnswer | null> {
  const token = takeLinkedToken();
  return token ? call('POST', '/session', { token }) : call('GET', '/session');
}

export function App() {
  const session = useQuery({
    queryKey: sessionKey,
    queryFn: findSession,
    staleTime: Number.POSITIVE_INFINITY,
    refetchOnWindowFocus: false,
    refetchInterval: ({ state }) => (state.error && !isRefusal(state.error) ? refreshMs : false),
  });
  useWindowEvent('hashchange', () => location.hash.startsWith('#token=') && location.reload());
  if (session.data === null) return <SignIn />;
  if (!session.data) {
    return (
      <Center h="100vh">
        <Loaded query={session}>{() => null}</Loaded>
      </Center>
    );
  }
  return (
    <Shell session={session.data}>
      <Switch>
        <Route path="/" component={FleetPage} />
        <Route path="/clusters/:kind/:namespace/:name">
          {(target) => <ClusterPage key={JSON.stringify(target)} {...target} />}
        </Route>
        <Route path="/rotations" component={RotationsPage} />
        <Route path="/queues" component={QueuesPage} />
        <Route>
          <Empty icon={Compass} title="There is no such page" />
        </Route>
      </Switch>
    </Shell>
  );
}
