import { denial, guardCall, guardHookEvent, type Ruling } from '#harness/guard';
import { EXIT, readHookEvent, Store } from '#harness/store';
import { plain, print, type JsonOption } from '../output.js';

const EXIT_CODES = { allow: 0, ask: EXIT.ask, deny: EXIT.denied };
/** A host runs the tool after any failure of its hook but this one. */
const HOOK_BLOCKS = 2;

function answerHook(options: JsonOption, ruling: Ruling | undefined): void {
  process.exitCode = ruling?.decision === 'deny' ? HOOK_BLOCKS : 0;
  if (options.json) print(options, ruling ?? { recorded: true }, []);
  // To say "allow" would have the host skip its own questions. The guard only ever narrows.
  if (options.json || !ruling || ruling.decision === 'allow') return;
  const reason = `Counterfoil guard: ${plain(ruling.reason)}`;
  const hookSpecificOutput = {
    hookEventName: 'PreToolUse',
    permissionDecision: ruling.decision,
    permissionDecisionReason: reason,
  };
  print({ json: true }, { hookSpecificOutput }, []);
  if (ruling.decision === 'deny') process.stderr.write(`${reason}\n`);
}

export async function decide(options: JsonOption & { tool?: string }): Promise<void> {
  const { tool } = options;
  const rule = async () => {
    const store = Store.fromEnvironment();
    return tool === undefined
      ? guardHookEvent(store, await readHookEvent())
      : guardCall(store, { tool, input: null });
  };
  const ruling = await rule().catch(denial);
  if (tool !== undefined && ruling) {
    print(options, ruling, [`${ruling.decision}: ${ruling.reason}`]);
    process.exitCode = EXIT_CODES[ruling.decision];
  } else answerHook(options, ruling);
}
