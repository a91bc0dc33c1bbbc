// Receives Counterfoil's webhooks, and trusts nothing in one that its receipt does not prove.
//
//   WEBHOOK_SECRET=whsec_... COUNTERFOIL_VERIFIER_KEY=... node examples/webhook-consumer.mjs
import { createServer } from 'node:http';
import { Counterfoil } from 'counterfoil/sdk';
import { Webhook } from 'standardwebhooks';

const MAX_BODY_BYTES = 256 * 1024;

const { WEBHOOK_SECRET, COUNTERFOIL_VERIFIER_KEY, COUNTERFOIL_URL, PORT = '4021' } = process.env;
if (!WEBHOOK_SECRET || !COUNTERFOIL_VERIFIER_KEY) {
  console.error('Set WEBHOOK_SECRET and COUNTERFOIL_VERIFIER_KEY.');
  process.exit(2);
}

const webhook = new Webhook(WEBHOOK_SECRET);
const counterfoil = new Counterfoil({
  url: COUNTERFOIL_URL ?? 'http://127.0.0.1:4020',
  verifierKey: COUNTERFOIL_VERIFIER_KEY,
});

// A record can come more than once. In a real service this is a unique column, written together
// with whatever the record leads to.
const handled = new Set();

/** The signature covers these very bytes, so they must not pass through a JSON parser first. */
async function bodyOf(request) {
  const chunks = [];
  let size = 0;
  for await (const chunk of request) {
    size += chunk.length;
    if (size > MAX_BODY_BYTES) throw new Error('the body is too large');
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

async function recordIn(request) {
  // The signature says who sent this, and the receipt says what is in the log. Neither needs a server.
  const event = webhook.verify(await bodyOf(request), request.headers);
  return counterfoil.verifyEvent(event);
}

const server = createServer(async (request, response) => {
  let record;
  try {
    record = await recordIn(request);
  } catch (error) {
    response.writeHead(400, { 'content-type': 'text/plain' }).end(error.message);
    return;
  }
  if (!handled.has(record.id)) {
    handled.add(record.id);
    console.log(`${record.index} ${record.type} ${JSON.stringify(record.facts)}`);
  }
  // Any other status has it sent again later.
  response.writeHead(204).end();
});

server.listen(Number(PORT), '127.0.0.1', () => {
  console.log(`Listening on http://127.0.0.1:${server.address().port}`);
});
