import { listed, pagingOf, written, type Context, type Paging, type Shown } from './shown.js';

export async function addWebhook(
  { ledger }: Context,
  url: string,
  types: string[],
): Promise<Shown> {
  const added = await ledger.createWebhook({ url, types: types.length > 0 ? types : undefined });
  const { id, secret } = added.data;
  return written(
    added,
    `Added webhook ${id}. Its secret is shown only now.`,
    `  ${String(secret)}`,
  );
}

export const listWebhooks = ({ ledger, options }: Context<Paging>) =>
  listed(ledger.webhooks(pagingOf(options)), {
    ID: ({ id }) => id,
    STATUS: ({ status, pauseReason }) => (pauseReason ? `${status}: ${pauseReason}` : status),
    TYPES: ({ types }) => types?.join(',') ?? '*',
    URL: ({ url }) => url,
  });

export const listAttempts = ({ ledger, options }: Context<Paging>, id: string) =>
  listed(ledger.webhookAttempts(id, pagingOf(options)), {
    AT: ({ at }) => at,
    INDEX: ({ index }) => index,
    TYPE: ({ type }) => type,
    OUTCOME: ({ outcome }) => outcome,
    ANSWER: ({ status, error }) => status ?? error,
  });

export const testWebhook = async ({ ledger }: Context, id: string) =>
  written(await ledger.testWebhook(id), 'A test event is on its way.');

export const deleteWebhook = async ({ ledger }: Context, id: string) =>
  written(await ledger.deleteWebhook(id), `Deleted webhook ${id}.`);
