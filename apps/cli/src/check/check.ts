import {
  checkInput,
  DEFAULT_GITHUB_API_URL,
  type CheckInput,
  type CheckResult,
  type Receipt,
  type Written,
} from '#schemas';
import {
  consultModels,
  gatherEvidence,
  readModelSettings,
  runCheck,
  SettingsError,
  usesModels,
  type ModelSettings,
} from '#verifiers';
import { print, UsageError, VERDICT_EXIT_CODES, type JsonOption } from '../output.js';
import { cardOf, markdown, terminal } from './card.js';

export interface CheckOptions extends JsonOption {
  format: 'terminal' | 'markdown' | 'json';
  record?: boolean;
  url?: string;
}

type Answer = Pick<Written<CheckResult>, 'data'> & Partial<Written<CheckResult>>;

const setting = (name: string) => process.env[name]?.trim() || undefined;

export function modelSettings(): ModelSettings {
  try {
    return readModelSettings(process.env);
  } catch (error) {
    throw error instanceof SettingsError ? new UsageError(error.message) : error;
  }
}

export const checkByModels = async (input: CheckInput, settings: ModelSettings) =>
  runCheck(input, await consultModels({ input }, { settings }));

async function checkThere(input: CheckInput, options: CheckOptions): Promise<Answer> {
  const server = (await import('../remote.js')).Remote.fromEnvironment(options);
  type Pending = { id: string } & (CheckResult | { verdict: null });
  let { data, receipt } = await server.post<Pending>('/v1/checks?wait=20', input);
  while (!data.verdict) {
    data = await server.get<Pending>(`/v1/checks/${data.id}?wait=20`);
    if (data.verdict) receipt = await server.get<Receipt>(`/v1/receipts/${data.id}`);
  }
  return { data, receipt };
}

async function checkHere(input: CheckInput): Promise<Answer> {
  if (input.method === 'evidence' && input.sources?.includes('documents'))
    throw new UsageError('--sources documents needs --record: the documents are on the server');
  if (usesModels(input.method)) return { data: await checkByModels(input, modelSettings()) };
  const apiUrl = setting('COUNTERFOIL_GITHUB_API_URL') ?? DEFAULT_GITHUB_API_URL;
  if (input.method === 'ci-run' && !/^https?:$/.test(URL.parse(apiUrl)?.protocol ?? ''))
    throw new UsageError('COUNTERFOIL_GITHUB_API_URL must be an http or https URL');
  const token = setting('COUNTERFOIL_GITHUB_TOKEN') ?? setting('GITHUB_TOKEN');
  const evidence = await gatherEvidence({ input }, { apiUrl, token, privateRepositories: 'all' });
  return { data: await runCheck(input, evidence) };
}

/** Checks a request, prints its card and sets the exit code. */
export async function check(request: object, options: CheckOptions): Promise<void> {
  const { data: input, error } = checkInput.safeParse(request);
  if (!input) {
    const faults = error.issues.map(({ path, message }) => `${path.join('.')}: ${message}`);
    throw new UsageError(faults.join('; '));
  }
  if (options.url !== undefined && !options.record) throw new UsageError('--url needs --record');
  const json = options.json === true || options.format === 'json';
  let answer: Answer;
  try {
    answer = await (options.record ? checkThere(input, options) : checkHere(input));
  } catch (failure) {
    if (failure instanceof UsageError) throw failure;
    // Exit 1 would say that the claim is false.
    const { message } = failure as Error;
    print({ json }, { ok: false, error: message }, [`NOT_CHECKED: ${message}`]);
    process.exitCode = VERDICT_EXIT_CODES.NOT_CHECKED;
    return;
  }
  const { data, receipt } = answer;
  const style = options.format === 'markdown' ? markdown : terminal;
  const { doesNotProve, ...findings } = data;
  print(
    { json },
    { method: input.method, ...findings, receipt, doesNotProve },
    cardOf(input, data, receipt, style),
  );
  process.exitCode = VERDICT_EXIT_CODES[data.verdict];
}
