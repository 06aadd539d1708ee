import type { Browser, BrowserContextOptions } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { chromiumPath, launchBrowser } from '../../support/browser.ts';
import { eventually, useHerd } from '../../support/herd.ts';
import { callHttp, createPerson, onManifests } from '../../support/people.ts';

describe.skipIf(!chromiumPath)('in a browser', () => {
  const herd = useHerd({ postgres: true, namespaces: ['other'], config: { inherited_annotations: 'environment' } });
  const markup = '<img src=x onerror=alert(1)>';
  let browser: Browser;
  let editor;
  let shop;

  beforeAll(async () => {
    browser = await launchBrowser();
    editor = await createPerson(herd, 'editor', { [herd.namespace]: [onManifests('get', 'list', 'patch')] });
    shop = await herd.external('shop', { users: { app: [], report: [] }, usersWithSecretRotation: ['app'] });
    const unwell = await herd.external('unwell', { users: { odd: [markup] } });
    await Promise.all([shop.ready(), unwell.condition('Stalled', { status: 'True' })]);
  });
  afterAll(() => browser?.close());

  /** Follows a sign-in link. The test fails on a script error, a dialog, or a request to another origin. */
  async function open(path: string, token?: string, options: BrowserContextOptions = {}) {
    const context = await browser.newContext({ baseURL: herd.pgherd.url, reducedMotion: 'reduce', ...options });
    context.setDefaultTimeout(120_000);
    const page = await context.newPage();
    const faults: string[] = [];
    page.on('pageerror', (error) => faults.push(error.message));
    page.on('dialog', (dialog) => faults.push(`dialog: ${dialog.message()}`));
    page.on('request', (request) => request.url().startsWith(herd.pgherd.url) || faults.push(request.url()));
    page.on('console', (message) => message.text().includes('Content Security Policy') && faults.push(message.text()));
    onTestFinished(async () => {
      await context.close();
      expect(faults).toEqual([]);
    });
    await page.goto(token ? `${path}#token=${token}` : path);
    return page;
  }

  const shopPage = () => `/ui/clusters/ExternalPostgres/${herd.namespace}/shop`;
  const rowsOf = (page) => page.locator('tbody tr').allInnerTexts();

  test('asks for a token, refuses a wrong one, remembers a right one and signs out', async () => {
    const page = await open('/');
    const box = page.getByLabel('Kubernetes token');
    await box.fill('wrong');
    await box.press('Enter');
    await page.getByText('does not accept this token').waitFor();
    await box.fill(editor.token);
    await box.press('Enter');
    await page.getByText(editor.user).waitFor();
    await page.reload();
    await page.getByRole('button', { name: 'Sign out' }).click();
    await box.waitFor();
    expect((await page.request.get('/api/fleet')).status()).toBe(401);
  });

  test('the fleet puts failures first, shows their cause as text, and stays up to date', async () => {
    const page = await open('/ui/', editor.token);
    await expect
      .poll(() => rowsOf(page))
      .toEqual([expect.stringMatching(/Failing.*unwell/s), expect.stringMatching(/Ready.*shop/s)]);
    expect((await rowsOf(page))[0]).toContain(markup);
    expect(page.url()).not.toContain('token');

    const late = await herd.postgresql('late');
    await page.getByRole('link', { name: 'late' }).waitFor();
    await late.delete();
    await page.getByRole('button', { name: /Failing/ }).click();
    await expect.poll(() => rowsOf(page)).toEqual([expect.stringContaining('unwell')]);
    await page.getByLabel('Search').fill('no such thing');
    await page.getByText('No cluster matches').waitFor();
  });

  test('the keyboard alone leads to a cluster and between pages', async () => {
    const page = await open('/ui/', editor.token);
    await page.getByLabel('Search').waitFor();
    await page.keyboard.press('/');
    await page.keyboard.type('sho');
    await page.keyboard.press('Enter');
    await page.getByRole('heading', { name: 'shop' }).waitFor();
    await page.keyboard.press('r');
    await expect.poll(() => page.title()).toBe('Rotations · pgherd');
  });

  test("a cluster's timeline links a change to its jobs and their effects", async () => {
    const page = await open(shopPage(), editor.token);
    await page.getByRole('region', { name: 'Conditions' }).getByText('UsersReady').waitFor();
    await shop.annotate({ environment: 'staging' });
    const entry = page.getByRole('article').filter({ hasText: 'annotation environment changed by test' });
    await entry.getByText(/secret-sync 2 Secrets updated · \d+ m?s/).click();
    expect(await entry.getByRole('listitem').allInnerTexts()).toContainEqual(
      expect.stringContaining(`update Secret ${shop.secretName('app')}`),
    );
  });

  test('the actions take effect, and the timeline names who asked', async () => {
    const page = await open(shopPage(), editor.token);
    const recorded = (text: string) => page.getByRole('article').getByText(`${text} by ${editor.user}`).waitFor();
    const confirm = (name: string) => page.getByRole('dialog').getByRole('button', { name }).click();
    await page.getByRole('button', { name: 'Reconcile now' }).click();
    await recorded('reconcile requested');

    const before = await shop.credential('app');
    await page.getByRole('row', { name: /^app/ }).getByRole('button', { name: 'Rotate now' }).click();
    await confirm('Rotate now');
    await recorded('rotation of app requested');
    await eventually(async () => (await shop.credential('app')).password !== before.password);
    const after = await shop.credential('app');
    await page.getByRole('region', { name: 'Users' }).getByText(`as ${after.username}`).waitFor();
    expect(await page.content()).not.toContain(after.password);

    await page.getByRole('button', { name: 'Pause' }).click();
    await confirm('Pause');
    await recorded('paused');
    await shop.condition('Ready', { reason: 'Paused' });
    await page.getByRole('button', { name: 'Resume' }).click();
    await recorded('resumed');
    await shop.condition('Ready', { reason: 'Ready' });
  });

  test('the calendar shows a rotation on its day', async () => {
    const { status } = await shop.get();
    const day = status.users.find(({ name }) => name === 'app').nextRotation.slice(0, 10);
    const page = await open(`/ui/rotations?day=${day}`, editor.token);
    await page.getByRole('button', { name: `${day}: 1 due, 0 overdue`, pressed: true }).waitFor();
    expect(await rowsOf(page)).toEqual([expect.stringMatching(/in 90 d.*app.*shop/s)]);
    await page.getByRole('button', { name: /^Overdue/ }).click();
    await page.getByText('Nothing is due').waitFor();
  });

  test('the queues have their plots and workers, and Bull Board opens on the same session', async () => {
    const page = await open('/ui/queues', herd.api.token);
    await expect.poll(() => page.locator('canvas').count()).toBe(4);
    await page.getByRole('region', { name: 'Live workers' }).getByText('all queues').waitFor();
    const jobs = page
      .getByRole('region', { name: 'By queue' })
      .getByRole('row', { name: /secret-sync/ })
      .getByRole('cell')
      .nth(4);
    await expect.poll(async () => Number(await jobs.innerText())).toBeGreaterThan(0);
    await page.getByRole('link', { name: 'Bull Board' }).click();
    await page.getByText('password-rotation').first().waitFor();
    expect(await page.title()).toContain('pgherd queues');
  });

  test('a reader from another namespace sees nothing, and is told why', async () => {
    const stranger = await createPerson(herd, 'stranger', { [herd.namespaces.other]: [onManifests('get', 'list')] });
    const page = await open('/ui/', stranger.token);
    await page.getByText('No clusters yet').waitFor();
    expect(await page.getByRole('link', { name: 'Queues' }).count()).toBe(0);
    await page.goto('/ui/rotations');
    await page.getByText('No rotation is scheduled').first().waitFor();
    const scheduled = async (token) => (await callHttp(`${herd.pgherd.url}/api/rotations`, { token })).json;
    expect(await scheduled(editor.token)).toMatchObject({ counts: { scheduled: 1 } });
    expect(await scheduled(stranger.token)).toMatchObject({ items: [], total: 0, counts: { scheduled: 0 } });
    for (const path of [shopPage(), '/ui/queues']) {
      await page.goto(path);
      await page.getByText('You are not allowed to see this').first().waitFor();
      expect(await rowsOf(page)).toEqual([]);
    }
  });

  test("it follows the system's theme until a person chooses", async () => {
    const page = await open('/ui/', editor.token, { colorScheme: 'dark' });
    const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    await expect.poll(background).toBe('rgb(17, 19, 24)');
    await page.getByRole('button', { name: 'Light theme' }).click();
    await page.reload();
    await expect.poll(background).toBe('rgb(246, 247, 249)');
  });

  test('without Redis it keeps the last answer and says so, and it recovers from a flush', async () => {
    const page = await open('/ui/', editor.token);
    await page.getByRole('link', { name: 'shop' }).waitFor();
    await herd.redisServer.kill();
    await page.getByText('cannot reach Redis').waitFor();
    expect(await rowsOf(page)).toHaveLength(2);
    await herd.redisServer.start();
    await herd.redis.flushall();
    await page.getByLabel('Kubernetes token').fill(editor.token);
    await page.keyboard.press('Enter');
    await expect
      .poll(() => rowsOf(page))
      .toEqual([expect.stringContaining('Failing'), expect.stringContaining('Ready')]);
  });
});
