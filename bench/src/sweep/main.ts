// Times every feature through every interface, on a small ledger and on one ten times its size. The
// two take turns, so that their ratio holds even when the machine's pace drifts.
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs, promisify } from 'node:util';
import { quantile } from '../load.js';
import {
  ADMIN_KEY,
  CLI,
  createDatabase,
  createFolder,
  settingsFor,
  stopServers,
} from '../servers.js';
import { casesOf, type Case } from './cases.js';
import { seedLedger, type Ledger } from './ledger.js';

const { values: options } = parseArgs({
  options: {
    records: { type: 'string', default: '1000000' },
    parts: { type: 'string', default: 'requests,pages,commands' },
    embedded: { type: 'boolean', default: false },
  },
});
const MAX_SAMPLES = 300;
const MIN_SAMPLES = 5;
const MS_PER_CASE = 700;
const REPORT_MEMORY =
  'data:text/javascript,process.on("exit",()=>console.error(process.resourceUsage().maxRSS))';

const node = (args: string[], env: NodeJS.ProcessEnv) =>
  promisify(execFile)(process.execPath, args, { env: { ...process.env, ...env } });
const row = (...cells: string[]) => console.log(`| ${cells.join(' | ')} |`);

async function msOf(run: () => Promise<unknown>): Promise<number> {
  const startedAt = performance.now();
  await run();
  return performance.now() - startedAt;
}

async function compare(small: Case, large: Case) {
  await small.run();
  await large.run();
  const times = { small: [] as number[], large: [] as number[] };
  const endAt = performance.now() + MS_PER_CASE;
  for (let n = 0; n < MIN_SAMPLES || (n < MAX_SAMPLES && performance.now() < endAt); n++) {
    times.small.push(await msOf(small.run));
    times.large.push(await msOf(large.run));
  }
  return {
    ...large,
    small: quantile(times.small, 0.5),
    large: quantile(times.large, 0.5),
    p99: quantile(times.large, 0.99),
  };
}

async function timeRequests(small: Ledger, large: Ledger): Promise<void> {
  const [onSmall, onLarge] = [await casesOf(small), await casesOf(large)];
  const results = [];
  for (const [i, each] of onSmall.entries()) {
    try {
      results.push(await compare(each, onLarge[i] as Case));
    } catch (error) {
      console.log(`Not timed: ${each.name} through ${each.through}. ${String(error)}\n`);
    }
  }
  row('Through', 'What', 'Small p50 ms', 'Large p50 ms', 'Ratio', 'Large p99 ms');
  row('---', '---', '--:', '--:', '--:', '--:');
  for (const { through, name, small, large, p99 } of results.sort((a, b) => b.large - a.large))
    row(
      through,
      name,
      small.toFixed(1),
      large.toFixed(1),
      (large / small).toFixed(2),
      p99.toFixed(1),
    );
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

try {
  const small = await seedLedger(Number(options.records) / 10, options.embedded);
  const large = await seedLedger(Number(options.records), options.embedded);
  console.log(`Small is ${small.size} records, and large ${large.size}.\n`);
  if (options.parts.includes('requests')) await timeRequests(small, large);
  if (options.parts.includes('pages')) {
    const script = fileURLToPath(new URL('../explorer.js', import.meta.url));
    // It exits 1 if a page is slow, and its table is wanted either way.
    const { stdout, stderr } = await node([script, large.url], {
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
}
