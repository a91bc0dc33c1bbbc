import { connectOnce, demandConnection } from '#harness/connection';
import {
  changeSections,
  createProfile,
  flagFrom,
  PROFILE_FILE,
  readProfile,
  sectionNamed,
  SECTIONS,
  type Section,
} from '#harness/profile';
import { register, reportAll, summarise, type Registration } from '#harness/reporting';
import { setting, Store } from '#harness/store';
import { askPerson, atTerminal } from '#harness/terminal';
import { CommandError, print, UsageError, type JsonOption } from '../output.js';

interface InitOptions extends JsonOption {
  force?: boolean;
  pai?: boolean;
  name?: string;
  agent?: string;
  answers?: string;
  url?: string;
  key?: string;
}

const INTERVIEW = new Map<Section, string>([
  ['context', 'What job should this agent do?'],
  ['constraints', 'What may it cost?'],
  ['model-priorities', 'What matters to you in the model behind it?'],
]);

/** An answer fills a section only if that is empty. */
async function interview(store: Store, given: string | undefined): Promise<void> {
  const answers = given?.split('|') ?? [];
  if (answers.length > INTERVIEW.size)
    throw new UsageError('--answers holds three: job|cost|brain');
  if (given === undefined && atTerminal())
    for (const question of INTERVIEW.values())
      answers.push(await askPerson(`${question} (Enter skips) `));
  const sections = [...INTERVIEW.keys()];
  await changeSections(store, sections, (now, section) => {
    const text = answers[sections.indexOf(section)]?.trim();
    return text && now.text === '' ? { text } : undefined;
  });
}

async function agentOf({ name, agent: agentId }: InitOptions): Promise<Registration['agent']> {
  if (agentId !== undefined) {
    const apiKey = setting('API_KEY');
    if (apiKey === undefined)
      throw new UsageError("--agent needs that agent's key in COUNTERFOIL_API_KEY");
    return { agentId, apiKey };
  }
  const chosen =
    name ?? (atTerminal() ? await askPerson("The agent's name, which is public: ") : '');
  if (chosen === '') throw new UsageError('--pai needs --name, or --agent');
  return { name: chosen };
}

export async function init(options: InitOptions): Promise<void> {
  const stray = (['name', 'agent', 'answers', 'url', 'key'] as const).find(
    (flag) => flag in options,
  );
  if (stray && !options.pai) throw new UsageError(`--${stray} needs --pai`);
  const store = Store.fromEnvironment();
  const profile = store.path(PROFILE_FILE);
  const created = await createProfile(store, options.force === true);
  const lines = [created ? `Wrote ${profile}, which shares nothing.` : `Kept ${profile}.`];
  if (!options.pai) {
    print(options, { profile, created }, lines);
    return;
  }

  const { pinnedKeyOf, Remote } = await import('../remote.js');
  const { connection, isNew } = await connectOnce(store, async () => {
    const agent = await agentOf(options);
    await interview(store, options.answers);
    return register({
      url: Remote.fromEnvironment(options).url,
      verifierKey: pinnedKeyOf(options),
      agent,
    });
  });
  const { url, agentId, verifierKey } = connection;
  print(options, { profile, created, url, agentId, verifierKey, isNew }, [
    ...lines,
    `This store's agent is ${isNew ? 'now' : 'already'} ${agentId}, on ${url}.`,
    `The log's key is pinned as ${verifierKey}`,
  ]);
}

const linesOfSection = (heading: string, text: string) => [
  heading,
  ...(text === '' ? [] : text.split('\n').map((line) => `  ${line}`)),
];

export function show(options: JsonOption, name?: string): void {
  const sections = name === undefined ? SECTIONS : [sectionNamed(name)];
  const profile = readProfile(Store.fromEnvironment());
  if (!profile) throw new CommandError('there is no profile: run counterfoil init');
  print(
    options,
    Object.fromEntries(sections.map((section) => [section, profile[section]])),
    sections.flatMap((section) => {
      const { shared, text } = profile[section];
      return linesOfSection(`${section} (${shared ? 'shared' : 'not shared'})`, text);
    }),
  );
}

export async function set(options: JsonOption, name: string, text: string): Promise<void> {
  await changeSections(Store.fromEnvironment(), [sectionNamed(name)], () => ({ text }));
  show(options, name);
}

export async function share(options: JsonOption, name: string, flag: string): Promise<void> {
  const shared = flagFrom(flag, name);
  await changeSections(Store.fromEnvironment(), [sectionNamed(name)], () => ({ shared }));
  show(options, name);
}

const counted = (counts: Record<string, number>) =>
  Object.entries(counts)
    .map(([label, count]) => `${count} ${label}`)
    .join(', ') || 'none';

export function report(options: JsonOption): void {
  const summary = summarise(Store.fromEnvironment());
  const { log, ...decisions } = summary.guard;
  print(options, summary, [
    'Evidence: self-reported',
    ...(summary.agentId ? [`agent: ${summary.agentId}`] : []),
    ...Object.entries(summary.profile).flatMap(([section, text]) =>
      linesOfSection(`${section}:`, text),
    ),
    `withheld: ${summary.withheld.join(', ') || 'nothing'}`,
    `notes: ${counted(summary.notes)}`,
    `lessons: ${counted(summary.lessons)}`,
    `commands: ${counted(summary.commands)}`,
    `guard (its log is ${log}): ${counted(decisions)}`,
  ]);
}

export async function sync(options: JsonOption): Promise<void> {
  const store = Store.fromEnvironment();
  const receipts = await reportAll(store, demandConnection(store));
  const lines = receipts.map(({ id }) => `Receipt: ${id} (self-reported)`);
  print(options, { receipts }, lines.length > 0 ? lines : ['Every outcome has its receipt.']);
}
