import { once } from 'node:events';
import { mkdirSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { useMachines } from './support/machine.js';

const newMachine = useMachines();

const event = (tool_name, more = {}) => ({
  input: JSON.stringify({
    hook_event_name: 'PreToolUse',
    tool_name,
    tool_input: { password: 'hunter2' },
    ...more,
  }),
});

it('denies by default, and then follows the strictest list that names the tool', async () => {
  const machine = newMachine();
  expect((await machine.run('guard --tool Read')).code).toBe(5);
  await machine.ok('guard policy --allow Read,mcp__* --ask mcp__mail__*');
  await machine.ok('guard policy --deny MCP__mail__delete');
  const tools = ['Read', 'mcp__docs__search', 'mcp__mail__send', 'mcp__mail__delete', 'Reader'];
  const runs = await Promise.all(tools.map((tool) => machine.run(`guard --tool ${tool}`)));
  expect(runs.map(({ code }) => code)).toEqual([0, 0, 4, 5, 5]);

  // An allowed call is left to the host's own rules.
  expect(await machine.run('guard', event('Read'))).toEqual({ code: 0, stdout: '', stderr: '' });
  expect(JSON.parse(await machine.ok('guard', event('mcp__mail__send')))).toMatchObject({
    hookSpecificOutput: { hookEventName: 'PreToolUse', permissionDecision: 'ask' },
  });
  expect(await machine.run('guard', event('Bash'))).toMatchObject({
    code: 2,
    stderr: 'Counterfoil guard: the local policy does not list Bash\n',
  });
  expect(machine.stored('guard.jsonl')).not.toContain('hunter2');
});

it('blocks on any error', async () => {
  const machine = newMachine();
  const policy = (text) => machine.write(join(machine.home, 'policy.json'), text);
  const blocks = async (cause, options = event('Read')) =>
    expect(await machine.run('guard', options)).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(cause),
    });

  policy('\ufeff{\r\n"Allow": ["*"]\r\n}\r\n');
  await machine.ok('guard', event('Read'));
  await blocks(/JSON object/, { input: '{"tool_name":' });
  await blocks(/tool's name/, event(['Read']));
  await blocks(/absolute/, { ...event('Read'), env: { COUNTERFOIL_HOME: 'here' } });
  policy('{"allow":["*"],"denny":["Read"]}');
  await blocks(/"denny" is none of/);
  policy('{"allow":["*"],"deny":["Read"],"deny":[]}');
  await blocks(/policy\.json.*given twice/);

  policy('{"allow":["*"]}');
  rmSync(join(machine.home, 'guard.jsonl'));
  mkdirSync(join(machine.home, 'guard.jsonl'));
  await blocks(/could not be recorded/);
});

it('chains decisions and results, so that inspect finds a change, a gap, a cut and a defied denial', async () => {
  const machine = newMachine();
  expect((await machine.run('inspect')).code).toBe(3);
  await machine.ok('guard policy --allow Read');
  const result = (tool, tool_use_id) =>
    event(tool, { hook_event_name: 'PostToolUse', tool_use_id, tool_response: 'r' });
  await machine.ok('guard', event('Read', { tool_use_id: 'a' }));
  await machine.ok('guard', result('Read', 'a'));
  await machine.run('guard', event('Bash', { tool_use_id: 'b' }));
  const { head, ...found } = await machine.json('inspect');
  expect(found).toMatchObject({
    ok: true,
    entries: 3,
    decisions: { allow: 1, ask: 0, deny: 1 },
    results: 1,
  });

  const [one, two, three] = machine.stored('guard.jsonl').split('\n');
  const faultOf = async (lines) => {
    const { code, stdout } = await machine.run([
      'inspect',
      machine.write('copy.jsonl', lines.join('\r\n')),
      '--head',
      head,
    ]);
    return `${code} ${stdout}`;
  };
  expect(await faultOf([`\ufeff${one}`, two, '', three])).toMatch(/^0 Intact/);
  expect(await faultOf([one, two, three.replace('"deny"', '"allow"')])).toMatch(
    /^1 Broken: entry 3 was changed/,
  );
  expect(await faultOf([one, three])).toMatch(/^1 Broken: entry 2 does not follow/);
  expect(await faultOf([one, two])).toMatch(/^1 Broken: .*cut short/);

  await machine.ok('guard', result('Bash', 'b'));
  expect(await machine.json('inspect')).toMatchObject({ ok: false, ranDespiteDenial: [4] });
});

// A stand-in for OpenClaw, shaped by its docs and types.
const HOST = `
import plugin from './plugin/index.js';
const hooks = {};
plugin.register({ on: (name, handler) => (hooks[name] = handler), logger: console });
const gates = [];
for (const toolName of process.argv.slice(2)) {
  const event = { toolName, params: { path: 'a' }, toolCallId: toolName };
  const gate = await hooks.before_tool_call(event, { toolName });
  await gate?.requireApproval?.onResolution('allow-once');
  await hooks.after_tool_call({ ...event, ...(gate?.block ? { error: 'blocked' } : { result: 1 }) }, { toolName });
  gates.push(gate ?? null);
}
console.log(JSON.stringify(gates));
`;

it('runs as an OpenClaw plugin, which blocks if the guard cannot be run', async () => {
  const machine = newMachine();
  await machine.ok('guard policy --allow read --ask exec');
  machine.write('host.mjs', HOST);
  expect((await machine.run('guard openclaw .')).code).toBe(2);
  await machine.ok('guard openclaw plugin');
  const file = (name) => readFileSync(join(machine.tree, 'plugin', name), 'utf8');
  expect(JSON.parse(file('openclaw.plugin.json'))).toMatchObject({
    id: 'counterfoil-guard',
    activation: { onStartup: true },
  });
  const gates = async (...tools) => {
    const { stdout } = await machine.start(process.execPath, ['host.mjs', ...tools]).ended;
    return JSON.parse(stdout);
  };

  expect(await gates('read', 'exec', 'browser')).toEqual([
    null,
    {
      requireApproval: expect.objectContaining({
        title: 'Allow exec?',
        allowedDecisions: ['allow-once', 'deny'],
      }),
    },
    { block: true, blockReason: 'Counterfoil guard: the local policy does not list browser' },
  ]);
  expect(await machine.json('inspect')).toMatchObject({ ok: true, entries: 7, results: 3 });

  machine.write('plugin/index.js', file('index.js').replace('main.js', 'gone.js'));
  expect(await gates('read')).toMatchObject([{ block: true }]);
});

it('denies when its server takes the request and says nothing', async () => {
  const machine = newMachine();
  const silent = createServer(() => undefined).listen(0, '127.0.0.1');
  await once(silent, 'listening');
  const url = `http://127.0.0.1:${silent.address().port}`;
  await machine.store.writeJson('agent.json', { url, verifierKey: 'k', agentId: 'a', apiKey: 'k' });
  await machine.store.writeJson('policy.json', { allow: ['*'] });
  const denied = await machine.run('guard', event('Read')).finally(() => silent.close());
  expect(denied).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('did not answer in time'),
  });
});
