import { Inject, Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { CONFIG, Problem, unavailable, type Config } from '#platform';
import type { Acceptance, CheckMethod, CheckTask, CitationCheck } from '#schemas';
import {
  consultModels,
  gatherEvidence,
  methodOf,
  missingFor,
  stoppedResult,
  usesModels,
  type ModelAccess,
  type Vetting,
} from '#verifiers';
import { jobs } from './checker-jobs.js';
import type { Checked } from './domain/check.js';
import { Grants } from './grants.js';
import { perform, type Answer } from './sandbox/job.js';
import { Sandbox, type Stopped } from './sandbox/sandbox.js';

/** Below this, a check of plain text takes less time than handing it to another process. */
const INLINE_LENGTH = 512;
/** A few hundred bytes of a PDF or a schema can ask for any amount of work. */
const UNBOUNDED = /"(?:pdf|schema)":/;
const cpuLimitMsOf = (method: CheckMethod) => (method === 'json-schema' ? 3000 : 20_000);

type CheckerJobs = typeof jobs;

const newSandboxes = () => {
  const module = new URL('checker-jobs.js', import.meta.url);
  return { text: new Sandbox<CheckerJobs>(module), unbounded: new Sandbox<CheckerJobs>(module) };
};

/** Whose grants say which private repositories may be read. With neither field, none may. */
export interface OnBehalfOf {
  agentId?: string | null;
  operator?: boolean;
}

/** `admit` is required, so that no caller can forget to say who pays for a model. */
export type ModelUse = Omit<ModelAccess, 'settings' | 'excerptSource'> &
  Required<Pick<ModelAccess, 'admit'>>;

const basisOf = (task: CheckTask) =>
  'input' in task
    ? { input: task.input }
    : { delivery: { acceptance: task.acceptance, payload: task.payload, result: task.result } };

/** The outcome of a check that could not be run, through no fault of what was sent. */
export async function unrun(task: CheckTask): Promise<Checked> {
  const stopped = 'unavailable';
  return { ...(await stoppedResult(task, stopped)), basis: { ...basisOf(task), stopped } };
}

/** Runs check methods, the costly ones away from the process that serves requests. */
@Injectable()
export class Checker implements OnApplicationShutdown {
  /** Apart, so that jobs which run to their limits hold up no check of text, and free checks no paid delivery. */
  private readonly forChecks = newSandboxes();
  private readonly forDeliveries = newSandboxes();

  constructor(
    @Inject(CONFIG) private readonly config: Config,
    private readonly grants: Grants,
  ) {}

  /** For a delivery, the grants that apply are the buyer's. */
  async run(given: CheckTask, onBehalfOf: OnBehalfOf, models: ModelUse): Promise<Checked> {
    const basis = basisOf(given);
    const task = basis.delivery ?? basis;
    const method = methodOf(task);
    const evidence = method === 'ci-run' ? await this.gather(task, onBehalfOf) : undefined;
    const transcript = usesModels(method) ? await this.consult(task, models) : undefined;
    const gathered = evidence ?? transcript;
    const sandboxes = basis.delivery ? this.forDeliveries : this.forChecks;
    const result = await this.perform(
      'judge',
      gathered ? [task, gathered] : [task],
      method,
      sandboxes,
    );
    if (!('stopped' in result)) return { ...result, basis: { ...basis, evidence, transcript } };
    return { ...(await stoppedResult(task, result.stopped)), basis: { ...basis, ...result } };
  }

  /** Says, before any payment, whether a buyer's payload can be met. */
  async vet(acceptance: Acceptance, payload: unknown): Promise<Vetting> {
    const { method } = acceptance;
    const missing = usesModels(method) && missingFor({ method }, this.config);
    if (missing) {
      const detail = `No delivery could be judged here, since the operator has not set ${missing}.`;
      throw new Problem(409, 'method_not_configured', detail);
    }
    const vetting = await this.perform('vetOrder', [acceptance, payload], method);
    if (!('stopped' in vetting)) return vetting;
    if (vetting.stopped === 'unavailable')
      throw unavailable(
        'checker_unavailable',
        'The order could not be read. Nothing was recorded.',
      );
    return { ok: false, field: '', message: 'It needs more time or memory than a check is given' };
  }

  onApplicationShutdown(): void {
    for (const sandboxes of [this.forChecks, this.forDeliveries])
      for (const sandbox of Object.values(sandboxes)) sandbox.close();
  }

  private async gather(task: CheckTask, { agentId, operator }: OnBehalfOf) {
    const { githubApiUrl: apiUrl, githubToken: token } = this.config;
    const granted = agentId && token ? await this.grants.of(agentId) : [];
    // An agent reads the record of a check made in its name, even one that the operator asked for.
    const privateRepositories = operator && !agentId ? 'all' : granted;
    return gatherEvidence(task, { apiUrl, token, privateRepositories });
  }

  private consult(task: CheckTask, models: ModelUse) {
    const excerptSource = async (input: CitationCheck) => {
      const excerpt = await this.perform('excerptSource', [input], input.method);
      if (!('stopped' in excerpt)) return excerpt;
      if (excerpt.stopped === 'unavailable')
        throw unavailable('checker_unavailable', 'The source was not read. Nothing was recorded.');
      return { unreadable: 'The source needs more time or memory than a check is given' };
    };
    return consultModels(task, { ...models, settings: this.config, excerptSource });
  }

  private perform<Name extends keyof CheckerJobs>(
    name: Name,
    args: Parameters<CheckerJobs[Name]>,
    method: CheckMethod,
    sandboxes = this.forChecks,
  ): Promise<Answer<CheckerJobs, Name> | Stopped> {
    const job = { name, args, cpuLimitMs: cpuLimitMsOf(method) };
    // A transcript is bounded as it is gathered, so only the task can be large.
    const sent = JSON.stringify(name === 'judge' && usesModels(method) ? args[0] : args);
    if (UNBOUNDED.test(sent)) return sandboxes.unbounded.run(job);
    return sent.length < INLINE_LENGTH ? perform(jobs, job) : sandboxes.text.run(job);
  }
}
