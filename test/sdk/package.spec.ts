import { execFile } from 'node:child_process';
import { cpSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { describeInBrowser, launch } from '../explorer/support/browser.js';
import { useServer } from '../support/deployment.js';
import { gather, SUM } from './support/parties.js';
import { useProxy } from './support/proxy.js';

const ROOT = resolve(__dirname, '../..');
const support = (name: string) => join(__dirname, 'support', name);

/** A project outside the checkout, with the package as it is shipped: no sources. */
const project = mkdtempSync(join(tmpdir(), 'counterfoil-consumer-'));
const node = async (...args: string[]) =>
  (await promisify(execFile)(process.execPath, args, { cwd: project })).stdout;

let bundled: Record<'proof' | 'sdk', string[]>;

beforeAll(async () => {
  const installed = join(project, 'node_modules/counterfoil');
  for (const path of ['package.json', 'dist/libs'])
    cpSync(join(ROOT, path), join(installed, path), { recursive: true });
  symlinkSync(join(ROOT, 'node_modules'), join(installed, 'node_modules'));
  writeFileSync(join(project, 'package.json'), '{"type": "module"}');
  bundled = JSON.parse(await node(support('build-page.mjs')));
});
afterAll(() => rmSync(project, { recursive: true }));

/** The libraries of ours and the packages that some modules belong to. */
const partsOf = (modules: string[]) => [
  ...new Set(
    modules.flatMap(
      (path) => /.*\/(?:dist\/libs|node_modules)\/((?:@[^/]+\/)?[^/]+)/.exec(path)?.[1] ?? [],
    ),
  ),
];

const PROOF = ['proof', '@scure/base', 'json-canonicalize', 'jsonc-parser'];
const SDK = [...PROOF, 'sdk', 'schemas', 'zod', 'uuid', 'eventsource-parser'];
const HASHING = ['@noble/hashes', '@noble/curves'];
const ON_DEMAND = ['deal', 'repid', 'viem', 'ox', 'abitype'];

describe.each([
  ['proof', PROOF, []],
  ['sdk', SDK, ON_DEMAND],
])('counterfoil/%s', (entry, parts, onDemand) => {
  it('loads no server code in Node', async () => {
    const hook = JSON.stringify(pathToFileURL(support('list-imports.mjs')));
    const script = `(await import('node:module')).register(${hook}); await import('counterfoil/${entry}');`;
    const loaded = partsOf((await node('--input-type=module', '-e', script)).split('\n'));
    expect(loaded).toContain(entry);
    expect(parts).toEqual(expect.arrayContaining(loaded));
  });

  it("bundles for a browser with no server code, and none of Node's", () => {
    expect(partsOf(bundled[entry])).toContain(entry);
    expect([...parts, ...onDemand, ...HASHING]).toEqual(
      expect.arrayContaining(partsOf(bundled[entry])),
    );
    expect(bundled[entry].filter((path) => /browser-external|^node:/.test(path))).toEqual([]);
  });
});

it.each([
  ['nodenext', 'nodenext'],
  ['preserve', 'bundler'],
])('has types for a project whose modules are %s', async (module, resolution) => {
  cpSync(support('consumer.mts'), join(project, 'consumer.mts'));
  const errors = await node(
    join(ROOT, 'node_modules/typescript/bin/tsc'),
    ...['--strict', '--noEmit', '--skipLibCheck', '--target', 'es2022'],
    ...['--module', module, '--moduleResolution', resolution, 'consumer.mts'],
  ).catch((error) => error.stdout || error.message);
  expect(errors).toBe('');
});

describeInBrowser('in Chromium', () => {
  const shared = useServer();
  const site = useProxy(() => shared.server.url);

  it('the verifier tells a true receipt from a changed one, and the client checks and buys', async () => {
    const { pins, buyer, order } = await gather(shared.server);
    site.conduct = ({ url }, forward) => {
      if (url === '/') return { status: 200, headers: { 'content-type': 'text/html' }, body: '' };
      if (!url.startsWith('/site/')) return forward();
      const body = readFileSync(join(project, url), 'utf8');
      return { status: 200, headers: { 'content-type': 'text/javascript' }, body };
    };
    const browser = await launch();
    try {
      const page = await browser.newPage();
      // The key stays outside the page, as it does in a wallet extension.
      await page.exposeFunction('sign', (typedData) => buyer.wallet.signTypedData(typedData));
      await page.goto(site.url);
      const options = { ...pins, url: site.url, apiKey: buyer.apiKey, agentId: buyer.id };
      const outcome = await page.evaluate(`(async ({ options, claim, order, address }) => {
        const { parseVerifierKey, verifyReceipt } = await import('/site/proof/index.js');
        const { Counterfoil } = await import('/site/sdk/index.js');
        const ledger = new Counterfoil(options);
        const { data, receipt } = await ledger.runCheck(claim);
        const key = parseVerifierKey(options.verifierKey);
        const changed = { ...receipt, leaf: receipt.leaf.replace('SUPPORTED', 'NOT_CHECKED') };
        const wallet = { address, signTypedData: sign };
        const payment = { wallet, origin: 'user', cap: 10000n, policy: () => true };
        const bought = await ledger.orderPurchase(order, payment);
        const { status } = await ledger.waitForPurchase(bought.data.id, ({ hold }) => !!hold);
        return [data.verdict, verifyReceipt(receipt, key).ok, verifyReceipt(changed, key).part, status];
      })(${JSON.stringify({ options, claim: SUM, order, address: buyer.wallet.address })})`);
      expect(outcome).toEqual(['SUPPORTED', true, 'leaf', 'escrowed']);
    } finally {
      await browser.close();
    }
  });
});
