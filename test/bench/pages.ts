import { launchBrowser } from '../support/browser.ts';

/** Each page is loaded afresh, scripts and all, until it shows something that it needs its data for. */
export async function timePages({ namespace, kubernetes }, operator, time) {
  const pages = {
    fleet: ['', 'tbody a'],
    cluster: [`clusters/postgresql/${namespace}/db-1`, 'text=service-reconcile'],
    rotations: ['rotations', 'tbody a'],
    queues: ['queues', 'canvas'],
    'Bull Board': ['../queues/', 'text=password-rotation'],
  };
  const browser = await launchBrowser();
  try {
    const extraHTTPHeaders = { authorization: `Bearer ${kubernetes.token}` };
    const page = await browser.newPage({ extraHTTPHeaders });
    for (const [name, [path, proof]] of Object.entries(pages)) {
      await time(`the ${name} page`, async () => {
        await page.goto(`${operator.main.url}/ui/${path}`);
        await page.locator(proof).first().waitFor();
      });
    }
  } finally {
    await browser.close();
  }
}
