// Times each page of the explorer in Chromium, from a cold cache, against a server that is running.
//   node bench/dist/explorer.js URL [--runs 5]
// With COUNTERFOIL_API_KEY set to an admin or read-only key, it times the operator's pages too.
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { parseArgs } from 'node:util';
import { chromium, type Browser } from 'playwright-core';

const LIMIT_MS = 1000;

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: { runs: { type: 'string', default: '5' } },
});
const url = positionals[0]?.replace(/\/+$/, '') ?? '';
const apiKey = process.env.COUNTERFOIL_API_KEY;
const executablePath = (process.env.PATH ?? '')
  .split(delimiter)
  .map((folder) => join(folder, 'chromium'))
  .find(existsSync);
if (!url || !executablePath)
  throw new Error('Give the URL of a server, and have chromium on PATH.');

async function read<Data>(path: string): Promise<Data> {
  const headers = apiKey ? { authorization: `Bearer ${apiKey}` } : undefined;
  const response = await fetch(url + path, { headers });
  if (!response.ok) throw new Error(`${path} answered ${response.status}`);
  return ((await response.json()) as { data: Data }).data;
}

const firstIdOf = async (path: string) => (await read<{ id: string }[]>(path))[0]?.id;

/** The page of the first thing in a list, if there is one. */
async function pageOfFirst(list: string, page: string): Promise<string | undefined> {
  const id = await firstIdOf(list);
  return id && `${page}/${id}`;
}

async function pagesOf(size: number): Promise<Record<string, string | undefined>> {
  const middle = Math.floor(size / 2);
  const leader = String(await firstIdOf('/v1/leaderboard'));
  const operator = ['', '/chain', '/disputes', '/webhooks', '/keys', '/vouching', '/erasure'].map(
    (path) => [`Operator, ${path.slice(1) || 'queues'}`, `/operator${path}`] as const,
  );
  return {
    Home: '/',
    'Home, 30 days': '/?period=month',
    'Search by index, to its receipt': `/search?q=${middle}`,
    'Search by part of a name': '/search?q=agent',
    Receipt: await pageOfFirst(`/v1/records?cursor=${middle}`, '/receipts'),
    Records: '/records',
    'Records, halfway': `/records?cursor=${middle}`,
    'Records of a rare type': '/records?type=agent',
    'Records of an agent': `/records?agentId=${leader}`,
    Checkpoints: '/checkpoints',
    Agents: '/agents',
    Agent: `/agents/${leader}`,
    Leaderboard: '/leaderboard',
    Marketplace: '/marketplace',
    Service: await pageOfFirst('/v1/services', '/marketplace'),
    Purchases: '/purchases',
    Purchase: await pageOfFirst('/v1/purchases?status=settled', '/purchases'),
    Verdicts: '/checks?verdict=CONTRADICTED',
    Check: await pageOfFirst('/v1/checks', '/checks'),
    'Tracked claims': '/checks/tracked',
    'Model card': '/checks/models',
    'Verify a file': '/verify',
    ...(apiKey && Object.fromEntries(operator)),
  };
}

// A page is usable once it has its heading, and every part has loaded and been verified.
const TIME_WHEN_USABLE = `new Promise(function look(resolve) {
  if (document.querySelector('h1') && !document.querySelector('[aria-busy=true]')) resolve(performance.now());
  else if (performance.now() > 60000) resolve(Infinity);
  else requestAnimationFrame(() => look(resolve));
})`;

const SCRIPT_BYTES = `performance.getEntriesByType('resource')
  .filter(({ name }) => name.endsWith('.js'))
  .reduce((sum, { encodedBodySize }) => sum + encodedBodySize, 0)`;

async function load(browser: Browser, path: string): Promise<{ ms: number; bytes: number }> {
  const context = await browser.newContext({ viewport: { width: 1440, height: 900 } });
  if (path.startsWith('/operator')) {
    const headers = { authorization: `Bearer ${String(apiKey)}` };
    await context.request.post(`${url}/sign-in`, { headers, data: {}, failOnStatusCode: true });
  }
  const page = await context.newPage();
  await page.goto(url + path, { waitUntil: 'commit' });
  const ms = await page.evaluate<number>(TIME_WHEN_USABLE);
  // An error is quick to show, and must not pass for a page.
  const [fault] = await page.locator('[role=alert], h1:has-text("not found")').allInnerTexts();
  if (fault) throw new Error(`${path} shows: ${fault}`);
  const bytes = await page.evaluate<number>(SCRIPT_BYTES);
  await context.close();
  return { ms, bytes };
}

const { size } = await read<{ size: number }>('/v1/log');
const browser = await chromium.launch({ executablePath, args: ['--disable-gpu'] });
try {
  console.log(`${size.toLocaleString('en-US')} records, ${options.runs} cold loads of each page\n`);
  console.log('| Page | Median ms | Slowest ms | Script kB |\n| --- | --: | --: | --: |');
  await load(browser, '/verify');
  for (const [name, path] of Object.entries(await pagesOf(size))) {
    if (!path) {
      console.log(`| ${name} | not timed: the log has none | | |`);
      continue;
    }
    const loads = [];
    while (loads.length < Number(options.runs)) loads.push(await load(browser, path));
    const times = loads.map(({ ms }) => Math.round(ms)).sort((one, other) => one - other);
    const median = Number(times[times.length >> 1]);
    const kilobytes = Math.round(Number(loads[0]?.bytes) / 1000);
    console.log(`| ${name} | ${median} | ${Number(times.at(-1))} | ${kilobytes} |`);
    if (median > LIMIT_MS) process.exitCode = 1;
  }
} finally {
  await browser.close();
}
