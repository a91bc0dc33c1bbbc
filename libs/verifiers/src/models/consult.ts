import {
  modelMethod,
  type CheckMethod,
  type CheckTask,
  type CitationCheck,
  type ModelMethod,
  type Transcript,
} from '#schemas';
import type { ModelAccess } from './access.js';

export const usesModels = (method: CheckMethod): method is ModelMethod =>
  modelMethod.safeParse(method).success;

/**
 * Asks the providers, and gives all that was said for `runCheck` or `judge` to rule on. A provider's
 * failure is part of the transcript. It gives nothing for a task on which no model need be asked.
 *
 * @example
 * const settings = readModelSettings(process.env);
 * const result = await runCheck(input, await consultModels({ input }, { settings }));
 */
export async function consultModels(
  task: CheckTask,
  access: ModelAccess,
): Promise<Transcript | undefined> {
  if (!('input' in task)) {
    if (task.acceptance.method !== 'quorum') return undefined;
    return (await import('../quorum/poll.js')).pollOnDelivery(task, access);
  }
  const { input } = task;
  switch (input.method) {
    case 'quorum':
      return (await import('../quorum/poll.js')).pollOnClaim(input, access);
    case 'evidence':
      return (await import('../evidence/investigate.js')).investigate(input, access);
    case 'citation':
      return (await import('../citation/ask.js')).askOfSource(input, access);
    default:
      return undefined;
  }
}

export const excerptSource = async (input: CitationCheck) =>
  (await import('../citation/excerpt.js')).excerptSource(input);

/** Whether `quorum` and `evidence` would put this claim to a model. */
export const isForModels = async (text: string) =>
  (await import('./without-models.js')).isForModels(text);
