// Times every feature through every interface, on a small ledger and on one ten times its size.
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import {
  ADMIN_KEY,
  CLI,
  createDatabase,
  createFolder,
  settingsFor,
  stopServers,
} from '../servers.js';
import { casesOf, LEFT_OUT, type Case } from './cases.js';
import { node } from './commands.js';
import { compare } from './compare.js';
import { seedLedger, type Ledger } from './ledger.js';
import { STAND_IN_SETTINGS, stopStandIns } from './stand-ins.js';

const { values: options } = parseArgs({
  options: {
    records: { type: 'string', default: '1000000' },
    parts: { type: 'string', default: 'requests,pages,commands' },
    embedded: { type: 'boolean', default: false },
    // A pattern for the requests to time, such as 'purchase.* through SDK'.
    only: { type: 'string', default: '' },
  },
});
const LOADS_PER_PAGE = '3';
const REPORT_MEMORY =
  'data:text/javascript,process.on("exit",()=>console.error(process.resourceUsage().maxRSS))';

const row = (...cells: string[]) => console.log(`| ${cells.join(' | ')} |`);
const elapsed = () => `${Math.round(performance.now() / 1000)} s so far.`;
const titleOf = ({ name, label }: Case) => (label ? `${name}, ${label}` : name);

function fail(what: string, why: string): void {
  console.log(`Not timed: ${what}. ${why}\n`);
  process.exitCode = 1;
}

async function timeRequests(small: Ledger, large: Ledger): Promise<void> {
  const [onSmall, onLarge] = [await casesOf(small), await casesOf(large)];
  for (const operation of large.routes.keys())
    if (!LEFT_OUT[operation] && !onLarge.some(({ name }) => name === operation))
      fail(operation, 'It has no case.');

  const results = [];
  for (const [i, each] of onSmall.entries()) {
    const what = `${titleOf(each)} through ${each.through}`;
    if (!new RegExp(options.only).test(what)) continue;
    try {
      results.push({ each, ...(await compare(each, onLarge[i] as Case)) });
    } catch (error) {
      fail(what, String(error));
    }
  }
  row(
    'Through',
    'What',
    'Small p50 ms',
    'Large p50 ms',
    'Ratio',
    'Rows',
    'Samples',
    'Large p99 ms',
  );
  row('---', '---', '--:', '--:', '--:', '--:', '--:', '--:');
  results.sort((a, b) => b.large - a.large);
  for (const { each, small, large, rows, samples, p99 } of results)
    row(
      each.through,
      titleOf(each),
      small.toFixed(1),
      large.toFixed(1),
      (large / small).toFixed(2),
      rows.join(' / '),
      String(samples),
      p99?.toFixed(1) ?? '',
    );
  console.log(`\n${results.length} cases. ${elapsed()}`);
  for (const [name, why] of Object.entries(LEFT_OUT)) console.log(`Left out: ${name}, as ${why}.`);
}

/** One run of each of the operator's long commands, as seconds and the command's own peak MB. */
async function timeCommands({
  url,
  env,
  verifierKey,
  agents,
}: Ledger): Promise<Map<string, string>> {
  const folder = createFolder();
  const [state, exported, backup] = [
    join(folder, 'state'),
    join(folder, 'export'),
    join(folder, 'backup'),
  ];
  const key = ['--key', verifierKey];
  const commands: [string, string[], NodeJS.ProcessEnv?][] = [
    ['audit --no-scores', ['audit', url, ...key, '--state', state, '--no-scores']],
    ['audit', ['audit', url, ...key, '--state', state]],
    ['rebuild', ['rebuild']],
    ['export', ['export', '--out', exported]],
    ['verify EXPORT', ['verify', exported, ...key]],
    ['backup', ['backup', backup]],
    ['restore', ['restore', backup], settingsFor(await createDatabase())],
    ['erase --agent', ['erase', '--agent', String(agents.at(-1)?.id)]],
  ];
  const figures = new Map<string, string>();
  for (const [name, args, settings = env] of commands) {
    const startedAt = performance.now();
    const { stderr } = await node(['--import', REPORT_MEMORY, CLI, ...args], settings);
    const seconds = (performance.now() - startedAt) / 1000;
    figures.set(name, `${seconds.toFixed(1)} / ${Math.round(Number(stderr) / 1024)}`);
  }
  return figures;
}

// Every server and command inherits them.
Object.assign(process.env, STAND_IN_SETTINGS, { COUNTERFOIL_ANCHOR_SECONDS: '10' });

try {
  const small = await seedLedger(Number(options.records) / 10, options.embedded);
  const large = await seedLedger(Number(options.records), options.embedded);
  console.log(`Small is ${small.size} records, and large ${large.size}. ${elapsed()}\n`);
  if (options.parts.includes('requests')) await timeRequests(small, large);
  if (options.parts.includes('pages')) {
    const script = fileURLToPath(new URL('../explorer.js', import.meta.url));
    // It exits 1 if a page is slow, and its table is wanted either way.
    const { stdout, stderr } = await node([script, large.url, '--runs', LOADS_PER_PAGE], {
      COUNTERFOIL_API_KEY: ADMIN_KEY,
    }).catch((error: unknown) => error as { stdout: string; stderr: string });
    console.log(`\n${stdout}${stderr}`);
  }
  // The embedded database cannot be backed up while it serves.
  if (options.parts.includes('commands') && !options.embedded) {
    const [onSmall, onLarge] = [await timeCommands(small), await timeCommands(large)];
    row('Seconds / MB', 'Small', 'Large');
    row('---', '--:', '--:');
    for (const [name, figure] of onSmall) row(`\`${name}\``, figure, String(onLarge.get(name)));
  }
} finally {
  await stopServers();
  stopStandIns();
}
