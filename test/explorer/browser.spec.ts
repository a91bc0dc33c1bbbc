import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import type { Browser, Locator, Page } from 'playwright-core';
import { parseVerifierKey, verifyReceipt } from '#proof';
import { CLAIM, PAGES, ruling, startProviders } from '../checks/support/providers.js';
import { outsiderOn } from '../escrow/support/paying.js';
import { Api, registerAgent } from '../support/api.js';
import { ADMIN_KEY, createDeployment, type Deployment, type Node } from '../support/deployment.js';
import { eventually } from '../support/eventually.js';
import { openMarket } from '../support/market.js';
import {
  describeInBrowser,
  launch,
  openTab,
  sees,
  seriousViolations,
  settled,
  signIn,
  textOf,
  visit,
  type Tab,
} from './support/browser.js';
import {
  addHostileText,
  demoOn,
  listen,
  MARKUP,
  openDispute,
  PRIVATE,
  proxyUnder,
} from './support/ledger.js';

/** Names a folder. Each page is then checked in all four looks, not just one, and saved there. */
const screenshots = process.env.EXPLORER_SCREENSHOTS;

const FAILED = 'Verification failed';
const PREFIX = '/some/ledger';

let deployment: Deployment, server: Node, browser: Browser;
let demo, hostile, verifierKey: string;
let proxy, consumer, providers;
const received: string[] = [];

/** Every visit goes through the proxy, so every test is also one of the path prefix. */
const newTab = (options = {}) => openTab(browser, proxy.url + PREFIX, options);

/** Gives each test of a group one tab, and fails a test in which the page met a fault. */
function useTab(key?: string) {
  const shared = {} as { tab: Tab };
  beforeAll(async () => {
    shared.tab = await newTab({ permissions: ['clipboard-read', 'clipboard-write'] });
    if (key) await signIn(shared.tab, key);
  });
  afterEach(async () => {
    await shared.tab.unrouteAll({ behavior: 'ignoreErrors' });
    expect(shared.tab.faults.splice(0)).toEqual([]);
  });
  afterAll(() => shared.tab.context().close());
  return shared;
}

const button = (within: Page | Locator, name: string) =>
  within.getByRole('button', { name, exact: true });
const card = (page: Page, name: string) => page.getByRole('region', { name, exact: true });
const heading = (page: Page, name: string | RegExp) => page.getByRole('heading', { name }).first();
const rowWith = (page: Page, text: string) => page.getByRole('row').filter({ hasText: text });

/** Opens an action's dialog, fills its fields by their labels, and confirms. */
async function act(page: Page, name: string, fields = {}, within: Page | Locator = page) {
  await button(within, name).first().click();
  const dialog = page.getByRole('dialog');
  for (const [label, value] of Object.entries<string>(fields))
    await dialog.getByLabel(label, { exact: true }).fill(value);
  await button(dialog, name).click();
  await button(page.getByRole('dialog'), name).waitFor({ state: 'detached' });
}

async function takeSecret(page: Page) {
  const secret = await page.getByRole('dialog').locator('pre').innerText();
  await button(page, 'Done').click();
  return secret;
}

async function download(page: Page, control: Locator) {
  const [file] = await Promise.all([page.waitForEvent('download'), control.click()]);
  return readFileSync(await file.path(), 'utf8');
}

const tamperWith = (page: Page, path: string, change: (data) => unknown) =>
  page.route(`**${path}`, async (route) => {
    const answer = await (await route.fetch()).json();
    await route.fulfill({ json: { ...answer, data: await change(answer.data) } });
  });

const publicPages = () => [
  '/',
  '/records',
  `/receipts/${demo.payout.id}`,
  `/receipts/${hostile.rating.id}`,
  `/receipts/${hostile.check.id}`,
  '/purchases',
  `/purchases/${demo.sale.id}`,
  `/purchases/${hostile.dispute.id}`,
  '/marketplace',
  `/marketplace/${hostile.dispute.service.id}`,
  '/agents',
  `/agents/${demo.seller.id}`,
  `/agents/${hostile.agent.id}`,
  '/leaderboard',
  '/checks',
  `/checks/${hostile.check.id}`,
  '/checks/new',
  '/checks/tracked',
  `/checks/tracked/${hostile.tracked.id}`,
  `/checks/${hostile.tracked.latest.checkId}`,
  `/checks/${hostile.quorum.id}`,
  '/checks/okf',
  '/checks/models',
  '/checkpoints',
  '/verify',
  '/search?q=demo',
];

const operatorPages = () =>
  ['', '/chain', '/disputes', '/webhooks', `/webhooks/${hostile.webhook.id}`, '/keys']
    .concat('/vouching', '/erasure', '/reconciliation')
    .map((path) => `/operator${path}`);

/** Moves as a link would, which is much quicker than a load. A new page takes the focus. */
async function goWithin(page: Page, path: string) {
  const address = new URL(PREFIX + path, proxy.url);
  const { origin, pathname } = new URL(page.url());
  if (origin !== address.origin || pathname === address.pathname) return visit(page, path);
  await page.evaluate(`document.activeElement.blur();
    history.pushState(null, '', ${JSON.stringify(address)});
    dispatchEvent(new PopStateEvent('popstate'));
    new Promise((shown) => document.querySelector('main').addEventListener('focus', () => shown()))`);
  await settled(page);
}

describeInBrowser('the explorer', () => {
  beforeAll(async () => {
    consumer = await listen(
      createServer(async (request, response) => {
        received.push(JSON.parse(String(Buffer.concat(await request.toArray()))).type);
        response.end(MARKUP);
      }),
    );
    providers = await startProviders();
    // A page on the web can say anything too.
    providers.finds = () => PAGES.map((page) => ({ ...page, title: MARKUP }));
    deployment = await createDeployment({
      ...providers.settings,
      ALLOW_PRIVATE_URLS: 'true',
      ANCHOR_SECONDS: '2',
    });
    [server, browser] = await Promise.all([deployment.start(['demo']), launch()]);
    proxy = await proxyUnder(PREFIX, server.url);
    demo = await demoOn(server);
    hostile = await addHostileText(server, consumer.url);
    ({ verifierKey } = await server.stranger.read('/v1/log'));
  }, 180_000);

  afterAll(async () => {
    await browser?.close();
    proxy?.stop();
    consumer?.stop();
    providers?.close();
    await deployment?.remove();
  });

  describe('for a stranger', () => {
    const shared = useTab();

    it("walks the demo's sale from search to receipt, purchase and agent, by keyboard", async () => {
      const { tab } = shared;
      const tabTo = async (name: string) => {
        for (let presses = 0; presses < 80; presses++) {
          await tab.keyboard.press('Tab');
          if ((await tab.evaluate('document.activeElement.textContent')) === name) return;
        }
        throw new Error(`Tab never reached "${name}"`);
      };
      await visit(tab, '/');
      await tab.keyboard.press('/');
      await tab.keyboard.type(demo.payout.id);
      await tab.keyboard.press('Enter');
      await heading(tab, 'Verified').waitFor();
      expect(tab.url()).toBe(`${proxy.url}${PREFIX}/receipts/${demo.payout.id}`);
      const sentence = `${demo.seller.name} was paid 0.01 USDC by ${demo.buyer.name}, because the work checked out.`;
      await heading(tab, sentence).waitFor();
      expect(await card(tab, 'Canonical bytes').locator('pre').first().innerText()).toBe(
        demo.payout.leaf,
      );
      expect(await card(tab, 'Merkle path').innerText()).toContain(
        demo.payout.leafHash.slice(0, 10),
      );

      await tabTo('View purchase');
      await tab.keyboard.press('Enter');
      await heading(tab, '0.01 USDC Settled').waitFor();
      const stages = await card(tab, 'Timeline').locator('h3').allInnerTexts();
      expect(stages).toEqual(['Order', 'Payment', 'Delivery', 'Check', 'Settlement', 'Feedback']);

      await tabTo(demo.seller.name);
      await tab.keyboard.press('Enter');
      await heading(tab, demo.seller.name).waitFor();
      await tab.reload();
      await settled(tab);
      expect(await card(tab, 'Why it moved').innerText()).toMatch(
        /refunded[^]*−\d+[^]*paid[^]*\+\d+/,
      );
      const { repid } = await server.stranger.read(`/v1/agents/${demo.seller.id}?fresh=true`);
      expect(await card(tab, 'Badge').innerText()).toContain(
        `Verified The log’s key attests to a RepID of at least ${repid.score}`,
      );
    });

    it('finds things by hash, index, name, wallet and transaction', async () => {
      const { tab } = shared;
      const { payout, sale, seller } = demo;
      for (const [typed, path] of [
        [` ${payout.leafHash.toUpperCase()} `, `/receipts/${payout.id}`],
        [seller.name.toUpperCase(), `/agents/${seller.id}`],
        [sale.id, `/purchases/${sale.id}`],
        [sale.check.id, `/receipts/${sale.check.id}`],
        [`#${payout.index}`, `/receipts/${payout.id}`],
        [sale.payout.txHash, `/purchases/${sale.id}`],
        [sale.escrow.terms.seller, `/purchases/${sale.id}`],
      ]) {
        await goWithin(tab, '/verify');
        await tab.getByRole('searchbox').fill(typed);
        await tab.keyboard.press('Enter');
        await eventually(async () => {
          const links = await tab.locator(`main td a[href$="${path}"]`).count();
          expect([typed, tab.url().endsWith(path) || links > 0]).toEqual([typed, true]);
        }, 20_000);
      }
      await goWithin(tab, '/search?q=nobody-at-all');
      await sees(tab, 'Nothing matches.');
    });

    it('copies an id, and downloads a receipt that verifies', async () => {
      const { tab } = shared;
      await goWithin(tab, `/receipts/${demo.payout.id}`);
      await card(tab, 'Record').getByRole('button').first().click();
      await button(tab, 'Copied').waitFor();
      expect(await tab.evaluate('navigator.clipboard.readText()')).toBe(demo.payout.id);
      const saved = JSON.parse(await download(tab, button(tab, 'Download')));
      expect(verifyReceipt(saved, parseVerifierKey(verifierKey))).toMatchObject({
        ok: true,
        leaf: { id: demo.payout.id },
      });
    });

    it('filters, pages and exports records, by a link that survives a reload', async () => {
      const { tab } = shared;
      const indexes = () => tab.locator('td:first-child').allInnerTexts();
      await goWithin(tab, '/records');
      const last = Number((await indexes()).at(-1)?.slice(1));
      await tab.getByRole('link', { name: 'Next page' }).click();
      await tab.reload();
      await settled(tab);
      expect((await indexes())[0]).toBe(`#${last - 1}`);

      await tab.getByLabel('Type').selectOption('feedback');
      await button(tab, 'Filter').click();
      await eventually(async () => expect(await indexes()).toHaveLength(2));
      const csv = await download(tab, tab.getByRole('link', { name: 'Export CSV' }));
      expect(csv.match(/feedback\.relayed/g)).toHaveLength(2);
      expect(csv.trim().split('\n')).toHaveLength(3);
    });

    it('shows a new record on the home page unasked', async () => {
      await goWithin(shared.tab, '/');
      const { name } = await registerAgent(server);
      await card(shared.tab, 'Live records').getByText(name).waitFor();
    });

    it('is sent no private content', async () => {
      const tab = await newTab();
      const answers: Promise<string>[] = [];
      tab.on('response', (answer) => answers.push(answer.text().catch(() => '')));
      await visit(tab, '/verify');
      for (const path of publicPages().filter((each) =>
        /^\/(receipts|purchases|checks)\b/.test(each),
      )) {
        await goWithin(tab, path);
        expect([path, await tab.getByRole('alert').count()]).toEqual([path, 0]);
      }
      const sent = (await Promise.all(answers)).join();
      expect(sent).toContain(hostile.check.id);
      expect(sent).not.toContain(PRIVATE);
      await goWithin(tab, '/operator/keys');
      await heading(tab, 'Sign in').waitFor();
      expect(await seriousViolations(tab)).toEqual([]);
      expect(tab.faults).toEqual([]);
      await tab.context().close();
    }, 180_000);

    it('loads under 250 kB of script for the home page and its charts, even in gzip', async () => {
      const tab = await newTab();
      await visit(tab, '/');
      await tab.locator('canvas').first().waitFor();
      const scripts = await tab.evaluate<string[]>(
        `performance.getEntriesByType('resource').map(({ name }) => name).filter((name) => name.endsWith('.js'))`,
      );
      let bytes = 0;
      for (const url of scripts) {
        const { headers } = await fetch(url, {
          method: 'HEAD',
          headers: { 'accept-encoding': 'gzip' },
        });
        bytes += Number(headers.get('content-length'));
      }
      expect(bytes).toBeGreaterThan(50_000);
      expect(bytes).toBeLessThan(250_000);
      await tab.context().close();
    });

    it('does not say that nothing matches while a search has further to go', async () => {
      const { tab } = shared;
      const unfinished = { json: { data: [], nextCursor: '5000' } };
      await tab.route('**/v1/services?*', (route) => route.fulfill(unfinished));
      await visit(tab, '/marketplace?q=rare');
      await sees(tab, 'The next page searches further');
      await tab.unrouteAll();
    });

    it('says when it is loading, has failed, finds nothing or is asked for what is not there', async () => {
      const { tab } = shared;
      let answer;
      const held = new Promise((release) => (answer = release));
      await tab.route('**/v1/purchases?*', (route) => held.then(() => route.abort()));
      await tab.goto('./purchases?status=cancelled');
      await tab.getByRole('status', { name: 'Loading' }).waitFor();
      answer();
      await sees(tab, 'The server cannot be reached.');
      await tab.unrouteAll();
      await button(tab, 'Try again').click();
      await sees(tab, 'No purchase matches.');
      await goWithin(tab, '/purchases?buyerId=nonsense');
      await sees(tab, 'buyerId: must be an id');
      for (const [path, noun] of [
        ['/receipts/x', 'Receipt'],
        [`/agents/${demo.payout.id}`, 'Agent'],
        ['/purchases/x', 'Purchase'],
        ['/checks/x', 'Check'],
        ['/marketplace/x', 'Service'],
        ['/records/x', 'Page'],
      ]) {
        await goWithin(tab, path);
        await heading(tab, `${noun} not found`).waitFor();
      }
    });
  });

  describe('given a tampered reply', () => {
    const shared = useTab();
    const flipLine = (text: string, line: number, at: number) =>
      text
        .split('\n')
        .map((each, place, lines) =>
          place === (line + lines.length) % lines.length
            ? each.slice(0, at) + (each.at(at) === 'A' ? 'B' : 'A') + each.slice(at + 1)
            : each,
        )
        .join('\n');

    it.each([
      ['amount', 'Inclusion', (it) => ({ ...it, leaf: it.leaf.replace('"10000"', '"99999"') })],
      ['path', 'Inclusion', (it) => ({ ...it, proof: flipLine(it.proof, 2, 5) })],
      ['signature', 'Signature', (it) => ({ ...it, proof: flipLine(it.proof, -2, -20) })],
      ['content', 'Content', (it) => ({ ...it, content: { salt: 'x', value: { paid: true } } })],
      ['record', 'Record', () => server.stranger.read(`/v1/receipts/${demo.sale.id}`)],
      ['shape', 'Signature', () => null],
    ])('turns red at another %s, on the step "%s"', async (_, step, change) => {
      const { tab } = shared;
      await tamperWith(tab, `/v1/receipts/${demo.payout.id}`, change);
      await visit(tab, `/receipts/${demo.payout.id}`);
      const colour = await heading(tab, FAILED).evaluate((it) => getComputedStyle(it).color);
      expect(colour).toBe('rgb(179, 32, 28)');
      const failed = card(tab, 'Verification').getByRole('listitem').filter({ hasText: 'Failed:' });
      expect(await failed.innerText()).toMatch(new RegExp(`^${step}`));
      expect(await textOf(tab)).not.toMatch(/verified|was paid/i);
    });

    it.each([
      [
        "a purchase's amount",
        () => [`/purchases/${demo.sale.id}`, '', (it) => ({ ...it, amount: '5' })],
      ],
      [
        "a purchase's end",
        () => [`/purchases/${demo.refund.id}`, '', (it) => ({ ...it, status: 'settled' })],
      ],
      [
        "a purchase's outcome",
        () => [`/purchases/${demo.refund.id}`, '', (it) => ({ ...it, outcome: 'checked_out' })],
      ],
      [
        'the wallet that a purchase pays',
        () => [
          `/purchases/${demo.sale.id}`,
          '',
          ({ escrow, ...it }) => ({
            ...it,
            escrow: { ...escrow, terms: { ...escrow.terms, seller: escrow.terms.payer } },
          }),
        ],
      ],
      [
        'an attested score',
        () => [
          `/agents/${demo.seller.id}`,
          '/attestation',
          (it) => ({ ...it, claim: { ...it.claim, atLeast: 9000 } }),
        ],
      ],
      [
        'a consistency proof',
        () => [
          '/checkpoints',
          null,
          (it) => ({ ...it, checkpoint: flipLine(it.checkpoint, 2, 5) }),
        ],
      ],
    ])('turns red at %s', async (_, made) => {
      const [page, suffix, change] = made();
      await tamperWith(
        shared.tab,
        suffix === null ? '/v1/log/consistency?*' : `/v1${page}${suffix}`,
        change,
      );
      await visit(shared.tab, page);
      await sees(shared.tab, FAILED);
    });

    it('shows the signed verdict, whatever the summary says', async () => {
      const path = `/checks/${demo.refund.check.id}`;
      await tamperWith(shared.tab, `/v1${path}`, (it) => ({ ...it, verdict: 'SUPPORTED' }));
      await visit(shared.tab, path);
      await heading(shared.tab, 'Arithmetic check Contradicted').waitFor();
    });
  });

  describe('given a receipt file', () => {
    const shared = useTab();
    const drop = (name: string, buffer: Buffer) =>
      shared.tab.locator('[type=file]').setInputFiles({ name, buffer, mimeType: 'text/plain' });

    it('verifies it with no network, however it was saved, and names a changed line', async () => {
      const { tab } = shared;
      const exported = (await server.stranger.get('/v1/export?end=3')).text;
      const pretty = `\ufeff${JSON.stringify({ data: demo.payout }, null, 2).replaceAll('\n', '\r\n')}`;
      await visit(tab, '/verify');
      await tab.route('**', (route) => route.abort());
      await drop('windows.json', Buffer.from(pretty, 'utf16le'));
      await sees(tab, 'Not checked yet');
      await tab.getByLabel('Verifier key').fill(` ${verifierKey} `);
      await heading(tab, 'Verified').waitFor();
      await drop(
        'changed.jsonl',
        Buffer.from(exported.replace('\\"index\\":1,', '\\"index\\":7,')),
      );
      await sees(tab, 'The fault is on line 2.');
      await heading(tab, FAILED).waitFor();
      await drop('export.jsonl', Buffer.from(exported));
      await sees(tab, 'All 3 receipts hold');
      expect(await seriousViolations(tab)).toEqual([]);
    });

    it("keeps to a pinned key, and so refuses another log's receipts", async () => {
      const { tab } = shared;
      const other = readFileSync(join(__dirname, '../fixtures/format-1/expected.json'), 'utf8');
      for (const [key, outcome] of [
        [JSON.parse(other).firstKey, FAILED],
        [verifierKey, 'Verified'],
      ]) {
        await goWithin(tab, '/verify');
        await tab.getByLabel('Verifier key').fill(key);
        await button(tab, 'Pin this key').click();
        await visit(tab, `/receipts/${demo.payout.id}`);
        await heading(tab, outcome).waitFor();
        await sees(tab, 'the key that you pinned');
      }
    });
  });

  describe('for the operator', () => {
    const shared = useTab(ADMIN_KEY);

    it('keeps neither the key nor the session where scripts can read them', async () => {
      const { tab } = shared;
      const readable =
        await tab.evaluate<string>(`indexedDB.databases().then((databases) => JSON.stringify(
        [document.cookie, { ...localStorage }, { ...sessionStorage }, databases, location.href, history.state, document.body.outerHTML]))`);
      const cookies = await tab.context().cookies();
      expect(cookies).toMatchObject([{ httpOnly: true, sameSite: 'Strict', path: PREFIX }]);
      expect(readable).not.toContain(ADMIN_KEY);
      expect(readable).not.toContain(cookies[0].value);
    });

    const looks = [
      [1440, 'light'],
      [375, 'dark'],
      ...(screenshots
        ? [
            [1440, 'dark'],
            [375, 'light'],
          ]
        : []),
    ] as [number, 'light' | 'dark'][];

    it.each(looks)(
      'shows pages at %i pixels, %s: markup as text, nothing too wide, nothing serious for axe',
      async (width, colorScheme) => {
        const { tab } = shared;
        await tab.setViewportSize({ width, height: 900 });
        await tab.emulateMedia({ colorScheme });
        const faults: string[] = [];
        const look = looks.findIndex((each) => each[0] === width && each[1] === colorScheme);
        let withMarkup = 0;
        for (const [place, path] of [...publicPages(), ...operatorPages()].entries()) {
          if (!screenshots && place % looks.length !== look) continue;
          await goWithin(tab, path);
          const found = await seriousViolations(tab);
          if (
            await tab.evaluate(
              `'ran' in window || !!document.querySelector('[onerror], main script')`,
            )
          )
            found.push('markup became an element');
          if (await tab.evaluate('document.documentElement.scrollWidth > innerWidth'))
            found.push('it scrolls sideways');
          found.push(...(await tab.getByRole('alert').allInnerTexts()));
          faults.push(...found.map((fault) => `${path}: ${fault}`));
          if ((await textOf(tab)).includes('<script>window.ran=1</script>')) withMarkup++;
          if (screenshots)
            await tab.screenshot({
              path: join(screenshots, `${width}-${colorScheme}-${place}.png`),
              fullPage: true,
            });
        }
        await tab.setViewportSize({ width: 1440, height: 900 });
        await tab.emulateMedia({ colorScheme: 'light' });
        expect(faults).toEqual([]);
        expect(withMarkup).toBeGreaterThanOrEqual(screenshots ? 12 : 4);
      },
      300_000,
    );

    it('runs a check from the form, and marks each claim in the text', async () => {
      const { tab } = shared;
      await goWithin(tab, '/checks/new');
      await tab.getByLabel('Text', { exact: true }).fill('17 * 23 = 391.\n2 + 2 = 5.');
      await button(tab, 'Run the check').click();
      await heading(tab, 'Arithmetic check Contradicted').waitFor();
      expect(await tab.locator('mark[title=Supported]').innerText()).toMatch(/^17 \* 23 = 391/);
      expect(await tab.locator('mark[title=Contradicted]').innerText()).toMatch(/^2 \+ 2 = 5/);

      await goWithin(tab, '/checks/new?method=quote');
      await tab.getByLabel('Quote', { exact: true }).fill('Revenue rose by a third.');
      const buffer = Buffer.from('<p>Revenue <b>rose</b> by a third.</p>');
      await tab
        .getByLabel('Or a file')
        .setInputFiles({ name: 'REPORT.HTML', buffer, mimeType: 'text/html' });
      await button(tab, 'Run the check').click();
      await heading(tab, 'Quote check Supported').waitFor();
    });

    it('shows evidence lanes as they land, then the score, and tracks the claim', async () => {
      const { tab } = shared;
      const { finds } = providers;
      let release;
      const held = new Promise((resolve) => (release = resolve));
      providers.finds = async (call) => (call.to === 'serpapi' ? held.then(() => PAGES) : PAGES);
      await goWithin(tab, '/checks/new?method=evidence');
      await tab.getByLabel('Text', { exact: true }).fill(CLAIM);
      await button(tab, 'Run the check').click();
      await heading(tab, 'Grounded').waitFor();
      await heading(tab, 'Evidence check Running').waitFor();
      expect(await heading(tab, 'Live').count()).toBe(0);
      expect(await seriousViolations(tab)).toEqual([]);
      release();
      providers.finds = finds;
      await heading(tab, 'Evidence check Supported').waitFor();
      const { truth } = await server.admin.read(`/v1/checks/${tab.url().split('/').at(-1)}`);
      expect(await textOf(tab)).toMatch(
        new RegExp(
          `Truth score\\s+${truth.score} / 100[^]*Confidence\\s+${truth.confidence} / 100`,
        ),
      );
      expect(
        await card(tab, 'Evidence lanes')
          .getByRole('link', { name: PAGES[0].title })
          .first()
          .getAttribute('href'),
      ).toBe(PAGES[0].url);

      await goWithin(tab, '/checks/tracked');
      await act(tab, 'Track a claim', { Claim: CLAIM });
      await tab
        .locator('canvas li')
        .filter({ hasText: /Truth score \d+, Confidence \d+/ })
        .waitFor({ state: 'attached' });
      await act(tab, 'Stop tracking');
      await sees(tab, 'Stopped');
    });

    it('stamps a true OKF concept, keeps its bytes, and does not stamp a false one', async () => {
      const { tab } = shared;
      const concept = (claim: string) =>
        `\ufeff---\r\n# A comment\r\ntype: Metric\r\n---\r\n${claim}\r\n`;
      const files = Object.entries({
        'true.md': CLAIM,
        'false.md': CLAIM.replace('1932', '1999'),
      }).map(([name, claim]) => ({
        name,
        mimeType: 'text/markdown',
        buffer: Buffer.from(concept(claim)),
      }));
      providers.says.lane = (data) =>
        (JSON.stringify(data).includes('in 1999')
          ? ruling('refute', 0.05)
          : ruling('support', 0.95))(data);
      await goWithin(tab, '/checks/okf');
      await tab.getByLabel('Drop files here').setInputFiles(files);
      await button(tab, 'Check 2 files').click();
      await card(tab, 'false.md').getByText('Not stamped', { exact: true }).waitFor();
      await card(tab, 'true.md').getByText('Stamped', { exact: true }).waitFor();
      const receipt = await card(tab, 'true.md').getByRole('link').getAttribute('href');
      const stamped = await download(tab, button(card(tab, 'true.md'), 'Download'));
      expect(stamped).toMatch(
        /^\ufeff---\r\n# A comment\r\ntype: Metric\r\n[^]*---\r\nThe Marrow [^\r]+\r\n$/,
      );
      expect(stamped).toContain(receipt?.split('/').at(-1));
      expect(await seriousViolations(tab)).toEqual([]);
    });

    it('retries a failed job, and rebuilds a view', async () => {
      const { tab } = shared;
      const [market, outsider] = [await openMarket(server), await outsiderOn(server)];
      await outsider.usdc('blacklist', market.seller.wallet.address);
      const { id } = await market.trade('17 * 23 = 391', 'settled');
      await goWithin(tab, '/operator');
      await act(tab, 'Retry', {}, rowWith(tab, 'blacklisted'));
      const [retried] = await server.admin.read('/v1/records?type=work.retried');
      expect(retried.facts).toEqual({ kind: 'purchase', subject: id });
      await outsider.usdc('unBlacklist', market.seller.wallet.address);
      await outsider.stop();

      await act(tab, 'Rebuild', {}, rowWith(tab, 'Services'));
      await sees(tab, 'The view is rebuilt.');
    });

    it('resolves a dispute, overturns an outcome, calls off an order and delists a service', async () => {
      const { tab } = shared;
      const dispute = await openDispute(server);
      await goWithin(tab, '/operator/disputes');
      await button(rowWith(tab, dispute.buyer.name), 'Resolve').click();
      const share = tab.getByLabel('To the seller, in USDC');
      await share.fill('0,004');
      await share.press('Enter');
      await sees(tab, 'no commas');
      expect(await seriousViolations(tab)).toEqual([]);
      await share.fill('0.004');
      await share.press('Enter');
      expect((await dispute.reaches(dispute.id, 'settled')).payout.toSeller).toBe('4000');

      await goWithin(tab, `/purchases/${dispute.id}`);
      await sees(tab, 'was paid 0.004 USDC of 0.01 USDC');
      await act(tab, 'Overturn', { Reason: 'Second thoughts' });
      await heading(tab, 'Overturned').waitFor();

      const { id } = (await dispute.buy()).body.data;
      await dispute.reaches(id, 'escrowed');
      await goWithin(tab, `/purchases/${id}`);
      await act(tab, 'Call off');
      expect((await dispute.reaches(id, 'refunded')).outcome).toBe('withdrawn');

      await goWithin(tab, `/marketplace/${dispute.service.id}`);
      await act(tab, 'Delist');
      await heading(tab, 'Delisted').waitFor();
    });

    it('adds, tests, replays, edits, pauses, rotates and deletes a webhook', async () => {
      const { tab } = shared;
      const arrivals = (count: number) =>
        eventually(() =>
          expect(received.filter((type) => type === 'feedback.relayed')).toHaveLength(count),
        );
      await goWithin(tab, '/operator/webhooks');
      const url = `${consumer.url}/mine`;
      await act(tab, 'Add webhook', { URL: url, 'Record types': 'feedback.*, log.*' });
      const secret = await takeSecret(tab);
      expect(secret).toMatch(/^whsec_/);
      await tab.getByRole('link', { name: url }).click();
      await act(tab, 'Send test');
      await rowWith(tab, 'webhook.tested').getByText('Succeeded').waitFor();
      await act(tab, 'Replay', { 'From index': '0' });
      await arrivals(2);
      await act(tab, 'Resend', {}, rowWith(tab, 'feedback.relayed'));
      await arrivals(3);
      await act(tab, 'Edit', { Description: 'For the books' });
      await sees(tab, 'For the books');
      await act(tab, 'Pause');
      await heading(tab, `${url} Paused`).waitFor();
      await act(tab, 'Resume');
      await heading(tab, `${url} Active`).waitFor();
      await act(tab, 'Rotate secret');
      expect(await takeSecret(tab)).toMatch(
        new RegExp(`^whsec_(?!${secret.slice(6).replaceAll('+', '\\+')})`),
      );
      await act(tab, 'Delete');
      const left = await server.admin.read('/v1/webhooks');
      expect(left.filter(({ status }) => status !== 'deleted').map(({ id }) => id)).toEqual([
        hostile.webhook.id,
      ]);
    });

    it('issues, rotates and revokes a key, whose session can read but not write, and then ends', async () => {
      const { tab } = shared;
      await goWithin(tab, '/operator/keys?role=read-only');
      await act(tab, 'Issue key');
      const first = await takeSecret(tab);
      await act(tab, 'Rotate');
      const second = await takeSecret(tab);
      expect(second).not.toBe(first);

      const reader = await newTab();
      await signIn(reader, second);
      await goWithin(reader, `/purchases/${hostile.dispute.id}`);
      expect(await textOf(reader)).toContain(PRIVATE);
      expect(await button(reader, 'Resolve').count()).toBe(0);

      await act(tab, 'Revoke', {}, rowWith(tab, 'Active'));
      expect((await new Api(server, second).get('/v1/queues')).status).toBe(401);
      await goWithin(reader, '/operator/chain');
      await heading(reader, 'Sign in').waitFor();
      await goWithin(reader, `/purchases/${hostile.dispute.id}`);
      expect(await textOf(reader)).not.toContain(PRIVATE);
      await reader.context().close();
    });

    it('vouches for an agent and takes it back, then erases a record and the agent', async () => {
      const { tab } = shared;
      const agent = await registerAgent(server);
      const profile = () => server.admin.read(`/v1/agents/${agent.id}`);
      await goWithin(tab, '/operator/vouching');
      await act(tab, 'Vouch', {}, rowWith(tab, agent.name));
      expect((await profile()).vouched).toBe(true);
      await act(tab, 'Withdraw vouch', {}, rowWith(tab, agent.name));
      expect((await profile()).vouched).toBe(false);

      const { data: check } = await agent.write('/v1/checks', {
        method: 'arithmetic',
        text: '1 + 1 = 2',
      });
      await goWithin(tab, `/receipts/${check.id}`);
      await act(tab, 'Erase content');
      await sees(tab, 'has been erased. Every proof still holds.');
      await heading(tab, 'Verified').waitFor();
      await goWithin(tab, '/operator/erasure');
      await act(tab, 'Erase an agent', { 'Its id': ` ${agent.id} ` });
      await sees(tab, 'erased the private content of one agent');
      expect((await profile()).name).toBeNull();
    });

    it('shows gas and transactions, and reconciles the books', async () => {
      const { tab } = shared;
      await goWithin(tab, '/operator/chain');
      expect(await textOf(tab)).toMatch(/Operator's gas\s+[\d,.]+ ETH[^]*Succeeded/);
      await goWithin(tab, '/operator/reconciliation');
      await button(tab, 'Reconcile now').click();
      await sees(tab, /The log and the chain agree on \d+ purchases/);
    });

    it('takes private content off every tab on signing out', async () => {
      const { tab } = shared;
      const other = await tab.context().newPage();
      await visit(other, `/checks/${hostile.check.id}`);
      await goWithin(tab, `/receipts/${hostile.rating.id}`);
      for (const page of [tab, other]) expect(await textOf(page)).toContain(PRIVATE);
      await button(tab, 'Sign out').click();
      for (const page of [tab, other]) {
        await sees(page, 'is private to the parties');
        expect(await textOf(page)).not.toContain(PRIVATE);
      }
      expect(await tab.context().cookies()).toEqual([]);
    });
  });
});
