import { once } from 'node:events';
import { createServer, request as forward, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { Api } from '../../support/api.js';
import { jsonLines } from '../../support/cli.js';
import type { Node } from '../../support/deployment.js';
import { eventually } from '../../support/eventually.js';
import { openMarket } from '../../support/market.js';

export const MARKUP = '<img src=x onerror="window.ran=1"><script>window.ran=1</script>';
export const PRIVATE = 'PRIVATE-WORDS';

export async function listen(server: Server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    stop: () => server.close().closeAllConnections(),
  };
}

/** A reverse proxy that strips a prefix, and tells the server nothing of it. */
export const proxyUnder = (prefix: string, target: string) =>
  listen(
    createServer((request, response) => {
      const { url = '', method, headers } = request;
      if (!url.startsWith(`${prefix}/`)) return void response.writeHead(418).end();
      const onward = forward(target + url.slice(prefix.length), { method, headers }, (answer) =>
        answer.pipe(response.writeHead(Number(answer.statusCode), answer.headers)),
      );
      request.pipe(onward).on('error', () => response.destroy());
    }),
  );

/** What `counterfoil demo` left, once it has finished. */
export async function demoOn(server: Node) {
  const { stranger } = server;
  await eventually(() => {
    expect(jsonLines(server.running.output.stdout).some((line) => line.receiptFile)).toBe(true);
  }, 90_000);
  const [sale] = await stranger.read('/v1/purchases?status=settled');
  const [refund] = await stranger.read('/v1/purchases?status=refunded');
  const payout = sale.receipts.find(({ type }) => type === 'purchase.settled');
  return {
    sale,
    refund,
    payout: await stranger.read(`/v1/receipts/${payout.id}`),
    seller: await stranger.read(`/v1/agents/${sale.sellerId}`),
    buyer: await stranger.read(`/v1/agents/${sale.buyerId}`),
  };
}

export async function openDispute(server: Node, listing = {}) {
  const market = await openMarket(server, {
    listing: { ...listing, acceptance: { method: 'buyer' } },
  });
  const { id } = (await market.buy({ payload: { brief: `${PRIVATE} ${MARKUP}` } })).body.data;
  await market.reaches(id, 'escrowed');
  await market.deliver(id, `${PRIVATE} ${MARKUP}`);
  await market.buyer.write(`/v1/purchases/${id}/dispute`, { reason: `${PRIVATE} ${MARKUP}` });
  return { id: id as string, ...market };
}

/** Markup in every field that a user can write, and a marker in each one that is private. */
export async function addHostileText(server: Node, webhookUrl: string) {
  const { data: agent } = await server.stranger.write('/v1/agents', { name: MARKUP });
  const api = new Api(server, agent.apiKey);
  const dispute = await openDispute(server, { name: MARKUP, type: MARKUP, description: MARKUP });
  const text = `${PRIVATE}: 17 * 23 = 391.\n\n\`${MARKUP}\`\n\n2 + 2 = 5.`;
  const { data: check } = await api.write('/v1/checks', { method: 'arithmetic', text });
  const rating = { agentId: dispute.seller.id, rating: 80, comment: `${PRIVATE} ${MARKUP}` };
  const { receipt } = await api.write('/v1/reputation-events', rating);
  const hook = { url: webhookUrl, description: MARKUP, types: ['key.issued'] };
  const { data: webhook } = await api.write('/v1/webhooks', hook);
  await api.write(`/v1/webhooks/${webhook.id}/test`);
  const claim = { text: `${PRIVATE} opened in 1932. ${MARKUP}` };
  const { data: quorum } = await api.write('/v1/checks', { method: 'quorum', ...claim });
  const { id } = (await api.write('/v1/tracked-claims', claim)).data;
  const tracked = await eventually(async () => {
    const read = await api.read(`/v1/tracked-claims/${id}`);
    expect(read.latest).not.toBeNull();
    return read;
  });
  return { agent, dispute, check, quorum, tracked, rating: receipt, webhook };
}
