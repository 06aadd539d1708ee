import './styles.css';
import { MantineProvider } from '@mantine/core';
import { QueryClientProvider } from '@tanstack/react-query';
import { createRoot } from 'react-dom/client';
import { Router } from 'wouter';
import { queryClient } from './api.ts';
import { App } from './app.tsx';
import { theme, variables } from './theme.ts';

createRoot(document.getElementById('root') as HTMLElement).render(
  <MantineProvider theme={theme} cssVariablesResolver={variables} defaultColorScheme="auto">
    <QueryClientProvider client={queryClient}>
      <Router base="/ui">
        <App />
      </Router>
    </QueryClientProvider>
  </MantineProvider>,
);
