import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { Webhook } from 'standardwebhooks';
import { OutboundError, outboundFetch } from '#outbound';
import { count, liveEventOf, webhookSecret, type LiveEvent } from '#schemas';
import { plain, print, UsageError, type JsonOption } from './output.js';
import { clientOf, failCommand, type RemoteOptions } from './remote.js';

const FORWARD_TIMEOUT_MS = 15_000;

export interface ListenOptions extends JsonOption, RemoteOptions {
  types?: string;
  agent?: string;
  from?: string;
  count?: string;
  forwardTo?: string;
  secret?: string;
}

type Forwarded = { status: number } | { error: string };

/** Notes go to standard error, so that standard output holds records alone. */
const note = (text: string) => console.error(plain(text));

function wholeNumber(option: string, text: string | undefined): number | undefined {
  const parsed = count.optional().safeParse(text?.trim());
  if (parsed.success) return parsed.data;
  throw new UsageError(`${option} must be a whole number`);
}

/** `localhost:3000/hook` is what people type, and would otherwise be read as a scheme. */
function consumerAt(address: string): URL {
  const text = address.includes('://') ? address : `http://${address}`;
  if (/^https?:/i.test(text) && URL.canParse(text)) return new URL(text);
  throw new UsageError('--forward-to must be an http or https URL');
}

function forwarderTo(url: URL, given: string | undefined) {
  const parsed = webhookSecret.safeParse(given ?? `whsec_${randomBytes(32).toString('base64')}`);
  if (!parsed.success) throw new UsageError(`--secret ${String(parsed.error.issues[0]?.message)}`);
  note(`Forwarding to ${url.href}${given ? '' : ` with the secret ${parsed.data}`}`);
  const signer = new Webhook(parsed.data);
  // The address is the user's own choice, and usually on this machine.
  const send = outboundFetch({
    allowPrivate: true,
    timeoutMs: FORWARD_TIMEOUT_MS,
    redirects: 'refuse',
  });

  return async (event: LiveEvent): Promise<Forwarded> => {
    const [body, now] = [JSON.stringify(event), new Date()];
    const headers = {
      'content-type': 'application/json',
      'webhook-id': event.data.id,
      'webhook-timestamp': String(Math.floor(now.getTime() / 1000)),
      'webhook-signature': signer.sign(event.data.id, now, body),
    };
    try {
      const response = await send(url, { method: 'POST', headers, body });
      await response.body?.cancel();
      return { status: response.status };
    } catch (error) {
      if (error instanceof OutboundError) return { error: error.message };
      throw error;
    }
  };
}

function lineOf({ type, timestamp, data }: LiveEvent, forwarded: Forwarded | undefined): string {
  const outcome = forwarded && `-> ${'status' in forwarded ? forwarded.status : forwarded.error}`;
  return [data.index, timestamp, type, data.id, outcome ?? JSON.stringify(data.facts)].join('  ');
}

export async function listen(options: ListenOptions): Promise<void> {
  const from = wholeNumber('--from', options.from);
  let left = wholeNumber('--count', options.count) ?? Infinity;
  if (options.secret && !options.forwardTo) throw new UsageError('--secret needs --forward-to');
  const forward = options.forwardTo
    ? forwarderTo(consumerAt(options.forwardTo.trim()), options.secret)
    : undefined;
  if (left === 0) return;

  const records = clientOf(options).events(
    { from, types: options.types?.split(','), agentId: options.agent },
    { onOpen: (index) => note(`Listening from record ${index}`) },
  );
  try {
    for await (const record of records) {
      const event = liveEventOf(record, record.receipt);
      const forwarded = await forward?.(event);
      print(options, { ...event, forwarded }, [lineOf(event, forwarded)]);
      if (--left === 0) return;
      if (process.stdout.writableNeedDrain) await once(process.stdout, 'drain');
    }
  } catch (error) {
    failCommand(error);
  }
}
