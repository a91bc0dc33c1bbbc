import * as learn from '#harness/learn';
import { HarnessError, messageOf, readHookEvent, setting, Store, textIn } from '#harness/store';
import { plain, print, UsageError, type JsonOption } from '../output.js';

type TurnOptions = JsonOption & Partial<learn.TurnRequest>;

const given = (options: TurnOptions, name: 'job' | 'check' | 'model' | 'family') =>
  options[name] ?? setting(`LEARN_${name.toUpperCase()}`);

export async function inject(options: TurnOptions): Promise<void> {
  const job = given(options, 'job');
  if (job === undefined) throw new UsageError('name a job, with --job or COUNTERFOIL_LEARN_JOB');
  const { text, ...injection } = await learn.inject(Store.fromEnvironment(), {
    job,
    check: given(options, 'check'),
    model: given(options, 'model'),
    family: given(options, 'family'),
    session: options.session,
  });
  if (options.json) print(options, injection, []);
  else if (injection.why) process.stderr.write(`No lesson: ${plain(injection.why)}\n`);
  // Verbatim: these are the operator's own words, for a model.
  else process.stdout.write(text);
}

export async function hook(options: TurnOptions): Promise<void> {
  try {
    const event = await readHookEvent();
    const job = given(options, 'job');
    if (job === undefined) return;
    const name = textIn(event, 'hook_event_name');
    const [session, transcript] = [textIn(event, 'session_id'), textIn(event, 'transcript_path')];
    if (name === 'UserPromptSubmit') await inject({ ...options, session });
    else if (name !== 'Stop')
      throw new HarnessError('this is a hook for UserPromptSubmit and Stop');
    else if (transcript) await learn.endTurn(Store.fromEnvironment(), { job, session, transcript });
  } catch (error) {
    // Exit 2 would have the host drop the person's prompt, or keep the agent from stopping.
    throw new HarnessError(messageOf(error));
  }
}
