import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import type { Api } from '../../support/api.js';
import { eventually } from '../../support/eventually.js';

export interface Received {
  path: string;
  headers: Record<string, string>;
  body: string;
  event;
  index: number;
}

/** Gives a status to answer with, or nothing if it sees to the response itself. */
export type Reply = (received: Received, response: ServerResponse) => number | void;

const open: (() => void)[] = [];
export const closeConsumers = () => open.splice(0).forEach((close) => close());

/** A webhook consumer on loopback. */
export async function startConsumer(reply: Reply = () => 204) {
  const consumer = {
    url: '',
    reply,
    received: [] as Received[],
    /** The indexes that it has answered with a 2xx. */
    accepted: new Set<number>(),
    /** The `nth` request that carried this record. */
    got: (index: number, nth = 1) =>
      eventually(() => {
        const found = consumer.received.filter((one) => one.index === index)[nth - 1];
        if (!found) throw new Error(`record ${index} has not come ${nth} times`);
        return found;
      }),
    accepts: (indexes: number[], patienceMs?: number) =>
      eventually(
        () => expect(indexes.filter((index) => !consumer.accepted.has(index)).length).toBe(0),
        patienceMs,
      ),
  };
  const server = createServer(async (request, response) => {
    const body = await text(request).catch(() => '');
    if (!body) return void response.destroy();
    const event = JSON.parse(body);
    const headers = request.headers as Record<string, string>;
    const received = { path: request.url!, headers, body, event, index: event.data.index };
    consumer.received.push(received);
    const status = consumer.reply(received, response);
    if (!status) return;
    if (status < 300) consumer.accepted.add(received.index);
    response.writeHead(status).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  open.push(() => server.close().closeAllConnections());
  consumer.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return consumer;
}

/** A consumer with an endpoint of this owner's. */
export async function subscribe(owner: Api, settings = {}, reply?: Reply) {
  const consumer = await startConsumer(reply);
  const { data, receipt } = await owner.write('/v1/webhooks', { url: consumer.url, ...settings });
  const path = `/v1/webhooks/${data.id}`;
  return Object.assign(consumer, {
    id: data.id as string,
    secret: data.secret as string,
    receipt,
    path,
    do: (action: string, body?: object) => owner.write(`${path}/${action}`, body),
    is: (expected: object, reader = owner) =>
      eventually(async () => expect(await reader.read(path)).toMatchObject(expected)),
    /** Its attempts, oldest first, once there are this many. */
    attempts: (count: number, query = '') =>
      eventually(async () => {
        const attempts = await owner.read(`${path}/attempts?${query}`);
        expect(attempts.length).toBeGreaterThanOrEqual(count);
        return attempts.reverse();
      }),
  });
}
