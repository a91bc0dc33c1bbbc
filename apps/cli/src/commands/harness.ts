import assert from 'node:assert';
import { InvalidArgumentError, Option, type Command } from 'commander';
import type { AddCommand } from '../output.js';

const MAX_SECONDS = 24 * 60 * 60;

const wholeNumber = (most: number) => (text: string) => {
  if (/^\d+$/.test(text) && Number(text) >= 1 && Number(text) <= most) return Number(text);
  throw new InvalidArgumentError(`It must be a whole number from 1 to ${most}.`);
};
const id = wholeNumber(1e9);

/** Repeatable, and split at commas. An empty value gives an empty list. */
const names = (text: string, earlier: string[] = []) => [
  ...earlier,
  ...text.split(/[\s,]+/).filter(Boolean),
];

const timeout = () =>
  new Option('--timeout <seconds>', 'how long it may run')
    .argParser(wholeNumber(MAX_SECONDS))
    .default(600);
const repo = () => new Option('--repo <folder>', 'the tree that it runs from').default('.');
const url = () =>
  new Option('--url <url>', 'the server (default: COUNTERFOIL_URL, or this machine)');

type Action = (options: never, ...operands: never[]) => unknown;

/** Gives a command the action of this name, from a module that is loaded only when it runs. */
const actionsOf =
  <Name extends string>(load: () => Promise<Record<Name, Action>>) =>
  (name: Name, command: Command) =>
    command.configureHelp({ showGlobalOptions: true }).action(async () => {
      await (
        await load()
      )[name](command.optsWithGlobals<never>(), ...(command.processedArgs as never[]));
    });

const sub = (parent: Command, usage: string, description: string, isDefault = false) =>
  parent.command(usage, { isDefault }).description(description);

function consentCommands(command: AddCommand, program: Command): void {
  const run = actionsOf(() => import('../harness/consent.js'));
  const operand = [
    '[command]',
    "in quotes (default: check in the tree's counterfoil.yaml)",
  ] as const;
  const trust = command('trust', 'consent, at a terminal, to one exact command in one tree');
  run(
    'trust',
    sub(trust, 'record', 'the same', true)
      .argument(...operand)
      .addOption(repo()),
  );
  const check = program.commands.find((each) => each.name() === 'check');
  assert(check, 'the check command is added first');
  run(
    'checkCommand',
    sub(check, 'command', 'run a command that has consent, and take its exit code as the outcome')
      .argument(...operand)
      .addOption(repo())
      .addOption(timeout()),
  );
}

function guardCommands(command: AddCommand): void {
  const guard = command('guard', "decide an agent's tool calls, and record them");
  actionsOf(() => import('../harness/guard.js'))(
    'decide',
    sub(
      guard,
      'decide',
      "rule on a hook's event from standard input; exits 2 to deny",
      true,
    ).option('--tool <name>', 'rule on this tool instead; exits 0 allow, 4 ask, 5 deny'),
  );
  const run = actionsOf(() => import('../harness/guard-setup.js'));
  run(
    'policy',
    sub(guard, 'policy', 'show the local policy, or replace some of its lists')
      .option('--allow <tools>', 'names, with commas between; one may end in *', names)
      .option('--ask <tools>', 'those that a person must agree to each time', names)
      .option('--deny <tools>', 'those that are refused, whatever else lists them', names),
  );
  run('job', sub(guard, 'job', "show the agent's live grant and its local policy"));
  run('refresh', sub(guard, 'refresh', 'fetch a new signed copy of the grant now'));
  run('openclaw', sub(guard, 'openclaw <folder>', 'write the guard as an OpenClaw plugin'));
  run(
    'inspect',
    command('inspect', "verify the guard's log; exits 0 intact, 1 broken or overruled, 3 empty")
      .argument('[file]', "a log other than this store's")
      .option('--head <hash>', 'an entry that it must still hold, such as one from a receipt'),
  );

  const grant = command('grant', "set or revoke an agent's role and tools, with the admin key");
  grant.addOption(url());
  run(
    'grant',
    sub(grant, 'set <agent-id>', 'replace its grant', true)
      .requiredOption('--role <role>', 'what it is for')
      .requiredOption('--tools <tools>', 'names, with commas between; one may end in *', names)
      .option('--ask <tools>', 'those that a person must agree to each time', names)
      .option('--copy-seconds <seconds>', 'how long a signed copy lasts (default: 300)', id),
  );
  run('revoke', sub(grant, 'revoke <agent-id>', 'have its guard deny every tool'));
  run('show', sub(grant, 'show <agent-id>', 'show its grant'));
}

function memoryCommands(command: AddCommand): void {
  const run = actionsOf(() => import('../harness/memory.js'));
  run(
    'remember',
    command('remember', 'store a note, in quarantine unless you say that you wrote it')
      .argument('<text>', 'the note, - for standard input, or the key of the value that follows')
      .argument('[value]')
      .addOption(new Option('--trusted', 'you wrote it yourself').conflicts('untrusted'))
      .option('--untrusted', 'the default')
      .option('--source <label>', 'where it came from, such as a URL')
      .option('--source-file <file>', 'the text, HTML or PDF that it quotes; only a digest is kept')
      .option('--do-not-send', 'keep it from recall, MCP and carry, as a note with a secret is'),
  );
  run(
    'recall',
    command('recall', 'print the notes that are out of quarantine')
      .argument('[key]', 'only the value of this key')
      .option('--include-quarantined', 'add those in quarantine, marked')
      .option('--include-do-not-send', 'add those marked do_not_send'),
  );
  run(
    'redact',
    command('redact', "delete a note, or all of a key's values").argument('<id-or-key>'),
  );

  const quarantine = command('quarantine', 'see and release the notes that are held apart');
  run('list', sub(quarantine, 'list', 'their ids, sources and reasons, never their text'));
  run('explain', sub(quarantine, 'explain', "one note's record and text").argument('<id>', '', id));
  run(
    'release',
    sub(quarantine, 'release', 'let one out; exits 0 released, 1 CONTRADICTED, 3 NOT_CHECKED')
      .argument('<id>', '', id)
      .option('--source <file>', 'find it in the document that was recorded with it')
      .option('--page <number>', 'the page that it must be on', id)
      .addOption(
        new Option('--check <method>', "put it to the models of this store's server").choices([
          'quorum',
          'hal',
        ]),
      )
      .option('--trusted', 'on your word'),
  );
}

function learnCommands(command: AddCommand): void {
  const learn = command('learn', 'turn your corrections into lessons, and measure the result');
  const turn = actionsOf(() => import('../harness/turn.js'));
  const forTurn = (each: Command) =>
    each
      .option('--job <job>', 'the job (default: COUNTERFOIL_LEARN_JOB)')
      .option('--check <check>', 'the check that will judge it (default: COUNTERFOIL_LEARN_CHECK)')
      .option('--model <model>', 'the model that takes it (default: COUNTERFOIL_LEARN_MODEL)')
      .option('--family <family>', "that model's family (default: COUNTERFOIL_LEARN_FAMILY)");
  turn('inject', forTurn(sub(learn, 'inject', "print a turn's lessons")));
  turn('hook', forTurn(sub(learn, 'hook', 'the same on UserPromptSubmit, and the tally on Stop')));

  const run = actionsOf(() => import('../harness/learn.js'));
  const job = ['--job <job>', 'the job'] as const;
  const jobs = sub(learn, 'job', 'the kinds of work that lessons belong to');
  const mode = () =>
    new Option('--mode <mode>', 'in learn, you try before any lesson is shown').choices([
      'delegate',
      'learn',
    ]);
  run(
    'addJob',
    sub(jobs, 'add <job> <statement>', 'create one').addOption(mode().default('delegate')),
  );
  run('setMode', sub(jobs, 'set <job>', 'change its mode').addOption(mode().makeOptionMandatory()));
  run('listJobs', sub(jobs, 'list', 'list them, with their checks and probes'));

  const ruler = (parent: Command) =>
    sub(parent, 'add', 'register one')
      .requiredOption(...job)
      .requiredOption('--id <id>', 'its name')
      .requiredOption('--cmd <command>', 'its command, which needs consent before it runs')
      .addOption(repo());
  const runner = (parent: Command) =>
    sub(parent, 'run <id>', 'run one; exits 0 passed, 1 failed, 3 NOT_CHECKED, 5 denied').addOption(
      timeout(),
    );
  const checks = sub(learn, 'check', "the commands that judge the agent's turns");
  run('addCheck', ruler(checks));
  run('runCheck', runner(checks));
  const probes = sub(learn, 'probe', 'the commands that judge your own work, unaided');
  run('addProbe', ruler(probes));
  run('startProbe', sub(probes, 'start <id>', "withhold the job's lessons until it is run"));
  run('runProbe', runner(probes));

  run(
    'correct',
    sub(learn, 'correct <text>', 'store a correction, as a lesson that awaits your acceptance')
      .requiredOption(...job)
      .option('--check <check>', 'show it only on turns that this check judges')
      .option('--credit <reviewer>', 'who prompted it')
      .option('--derived-from-untrusted <label>', 'the words are not yours: it is never shown'),
  );
  for (const [move, description] of [
    ['accept', 'let a lesson be shown, for 30 days'],
    ['hold', 'set a lesson aside'],
    ['decline', 'refuse a lesson for good'],
    ['reaccept', 'bring back a retired or expired lesson, at a terminal'],
  ] as const)
    run(move, sub(learn, move, description).argument('<id>', 'the lesson', id));
  run('listLessons', sub(learn, 'list', 'list the lessons').option(...job));
  run('attempt', sub(learn, 'attempt <text>', 'record your own try').requiredOption(...job));
  run(
    'review',
    sub(learn, 'review', 'list the recall questions that are due, or answer one')
      .argument('[id]', 'the lesson', id)
      .argument('[answer]', 'the word that was cut from it')
      .option(...job),
  );
  run(
    'record',
    sub(learn, 'record', "store the agent's own word on a turn, which no figure counts")
      .requiredOption(...job)
      .addOption(
        new Option('--outcome <outcome>').choices(['pass', 'fail', 'unsure']).makeOptionMandatory(),
      )
      .option('--note <text>'),
  );
  run(
    'report',
    sub(learn, 'report', 'what the checks say, with lessons and without').option(...job),
  );
}

function storeCommands(command: AddCommand): void {
  const run = actionsOf(() => import('../harness/profile.js'));
  run(
    'init',
    command('init', "create this machine's store, with a profile that shares nothing")
      .option('--force', 'replace the profile with a blank one')
      .option('--pai', 'also register an agent on a server, and keep its key')
      .option('--name <name>', "the new agent's name")
      .addOption(
        new Option('--agent <id>', 'keep this agent instead, with COUNTERFOIL_API_KEY').conflicts(
          'name',
        ),
      )
      .option('--answers <job|cost|brain>', "the interview's answers, which stay in the profile")
      .addOption(url())
      .option('--key <verifier-key>', "the log's key (default: the one that the server names)"),
  );
  const profile = command('profile', 'read and change the profile');
  run('show', sub(profile, 'show [section]', 'print it', true));
  run('set', sub(profile, 'set <section> <text>', 'replace the text of one section'));
  run('share', sub(profile, 'share <section> <on-or-off>', 'say whether report prints a section'));
  run('report', command('report', "print the store's counts, and what the profile shares"));
  run('sync', command('sync', "have the store's server record its outcomes, as self-reported"));

  const carry = command('carry', 'move the profile, rules and notes to another machine');
  const move = actionsOf(() => import('../harness/carry.js'));
  move(
    'exportTo',
    sub(carry, 'export <file>', 'write them to a file').option('--force', 'replace that file'),
  );
  move(
    'importFrom',
    sub(carry, 'import <file>', 'add them to this store').option(
      '--force',
      "replace this store's policy and profile sections where they differ",
    ),
  );
}

export function harnessCommands(command: AddCommand, program: Command): void {
  storeCommands(command);
  consentCommands(command, program);
  guardCommands(command);
  memoryCommands(command);
  learnCommands(command);
}
