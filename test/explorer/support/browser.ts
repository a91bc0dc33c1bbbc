import { existsSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium, type Browser, type BrowserContextOptions, type Page } from 'playwright-core';

const AXE = readFileSync(require.resolve('axe-core/axe.min.js'), 'utf8');

const NAMES = ['chromium', 'chromium-browser', 'google-chrome'];
const executablePath = NAMES.flatMap((name) =>
  (process.env.PATH ?? '').split(delimiter).map((folder) => join(folder, name)),
).find(existsSync);

if (!executablePath && process.env.CI) throw new Error('CI must have Chromium on PATH.');
if (!executablePath)
  process.stderr.write("Skipping the explorer's browser tests: no Chromium is on PATH.\n");

export const describeInBrowser = executablePath ? describe : describe.skip;

export const launch = (): Promise<Browser> =>
  chromium.launch({ executablePath, args: ['--disable-gpu'] });

/** A visitor's tab. `faults` collects script errors, policy violations and requests to other hosts. */
export async function openTab(browser: Browser, url: string, options: BrowserContextOptions = {}) {
  const context = await browser.newContext({
    baseURL: `${url}/`,
    viewport: { width: 1440, height: 900 },
    locale: 'en-US',
    timezoneId: 'UTC',
    ...options,
  });
  context.setDefaultTimeout(30_000);
  const faults: string[] = [];
  context.on('weberror', (event) => faults.push(String(event.error().stack)));
  context.on('console', (message) => {
    const isRefusal = message.text().startsWith('Failed to load resource');
    if (message.type() === 'error' && !isRefusal) faults.push(message.text());
  });
  context.on('request', (request) => {
    if (
      !request
        .url()
        .replace(/^blob:/, '')
        .startsWith(url)
    )
      faults.push(`loaded ${request.url()}`);
  });
  return Object.assign(await context.newPage(), { faults });
}

export type Tab = Awaited<ReturnType<typeof openTab>>;

/** Waits until the page has a heading and nothing on it is still loading. */
export const settled = (page: Page) =>
  page.evaluate(`new Promise(function look(resolve) {
    if (document.querySelector('h1') && !document.querySelector('[aria-busy=true]')) resolve();
    else requestAnimationFrame(() => look(resolve));
  })`);

export async function visit(page: Page, path: string) {
  await page.goto(`.${path}`);
  await settled(page);
}

export const textOf = (page: Page) => page.locator('main').innerText();

export const sees = (page: Page, text: string | RegExp) =>
  page.getByText(text).filter({ visible: true }).first().waitFor();

export async function signIn(page: Page, key: string) {
  await visit(page, '/sign-in');
  await page.getByLabel('API key').fill(key);
  await page.keyboard.press('Enter');
  await page.getByRole('button', { name: 'Sign out' }).waitFor();
}

/** What axe finds that is serious or worse. */
export async function seriousViolations(page: Page): Promise<string[]> {
  if (!(await page.evaluate(`'axe' in window`))) await page.evaluate(AXE);
  const violations = await page.evaluate<string>(
    `axe.run({ resultTypes: ['violations'], preload: false }).then(({ violations }) => JSON.stringify(violations))`,
  );
  return JSON.parse(violations)
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`);
}
