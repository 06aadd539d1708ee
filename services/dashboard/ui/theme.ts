import { Alert, Anchor, Badge, type CSSVariablesResolver, createTheme, Paper, Table } from '@mantine/core';

export const theme = createTheme({
  primaryColor: 'indigo',
  primaryShade: { light: 8, dark: 7 },
  defaultRadius: 'md',
  respectReducedMotion: true,
  fontFamily: 'Inter, system-ui, sans-serif',
  headings: { fontWeight: '600' },
  colors: {
    dark: [
      '#e3e6ec',
      '#c0c5d0',
      '#969dab',
      '#6b7280',
      '#3a3f4b',
      '#2a2e38',
      '#21252e',
      '#191c23',
      '#14161c',
      '#111318',
    ],
  },
  components: {
    Alert: Alert.extend({ defaultProps: { py: 'sm' }, styles: { body: { gap: 2 } } }),
    Anchor: Anchor.extend({ defaultProps: { inherit: true } }),
    Badge: Badge.extend({ defaultProps: { variant: 'light', radius: 'sm', tt: 'none', fw: 600, lts: 0 } }),
    Paper: Paper.extend({ defaultProps: { withBorder: true } }),
    Table: Table.extend({ defaultProps: { horizontalSpacing: 'md', verticalSpacing: 8, fz: 'sm' } }),
  },
});

/** Mantine's own grey falls short of the 4.5:1 that small text needs on white. */
export const variables: CSSVariablesResolver = () => ({
  variables: {},
  light: {
    '--mantine-color-dimmed': '#646c7a',
    '--mantine-color-placeholder': '#737b89',
    '--mantine-color-text': '#171a21',
  },
  dark: { '--mantine-color-placeholder': '#868d9b' },
});
