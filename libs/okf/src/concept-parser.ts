import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { Sandbox } from '#checks';
import { InvalidConcept, isMarkdown, type Bundle, type Concept, type rewrite } from '#concepts';
import { unavailable } from '#platform';
import { toBase64 } from '#proof';
import { okfLimits, type OkfMethod } from '#schemas';
import type { jobs } from './concept-jobs.js';
import type { Statement } from './domain/claims.js';

const CPU_LIMIT_MS = 20_000;
const TOO_COSTLY = 'It needs more time or memory than a check is given.';

type Jobs = typeof jobs;

function valueOf<Value>(answer: { value: Value } | { fault: string }): Value {
  if ('fault' in answer) throw new InvalidConcept(answer.fault);
  return answer.value;
}

/**
 * Reads and edits YAML and Markdown away from the process that serves requests, since a concept
 * within its size limit can take seconds. Each method throws `InvalidConcept`.
 */
@Injectable()
export class ConceptParser implements OnApplicationShutdown {
  private readonly sandbox = new Sandbox<Jobs>(new URL('concept-jobs.js', import.meta.url));
  private readonly begun = new WeakMap<Bundle, Map<string, Promise<void>>>();

  /** After this, the bundle parses neither the concept nor its sources itself. */
  async open(bundle: Bundle, path: string): Promise<Concept> {
    await this.parse(bundle, path);
    const concept = bundle.concept(path);
    if (concept instanceof InvalidConcept) throw concept;
    for (const source of new Set(bundle.sourcePaths(concept))) await this.parse(bundle, source);
    return concept;
  }

  async statementsOf(concept: Concept, method: OkfMethod): Promise<Statement[]> {
    return valueOf(await this.run('statementsOf', [concept, method]));
  }

  async rewrite(...args: Parameters<typeof rewrite>): Promise<string> {
    return valueOf(await this.run('rewrite', args));
  }

  onApplicationShutdown(): void {
    this.sandbox.close();
  }

  private async parse(bundle: Bundle, path: string): Promise<void> {
    const bytes = bundle.bytes(path);
    // A larger file is refused as a concept before it is parsed.
    if (!isMarkdown(path) || bytes.length > okfLimits.conceptBytes) return;
    const begun = this.begun.get(bundle) ?? new Map<string, Promise<void>>();
    const parsing =
      begun.get(path) ??
      this.run('parse', [path, toBase64(bytes)]).then((parsed) => bundle.adopt(path, parsed));
    this.begun.set(bundle, begun.set(path, parsing));
    await parsing;
  }

  private async run<Name extends keyof Jobs>(name: Name, args: Parameters<Jobs[Name]>) {
    const answer = await this.sandbox.run({ name, args, cpuLimitMs: CPU_LIMIT_MS });
    if (!('stopped' in answer)) return answer as ReturnType<Jobs[Name]>;
    if (answer.stopped === 'too_costly') return { fault: TOO_COSTLY };
    throw unavailable('checker_unavailable', 'A concept could not be read.');
  }
}
