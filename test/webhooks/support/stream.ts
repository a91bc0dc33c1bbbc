import { createParser } from 'eventsource-parser';
import type { Api } from '../../support/api.js';
import { eventually } from '../../support/eventually.js';

/** Reads an event stream with a stock parser. */
export async function openStream(caller: Api, query = '', headers = {}) {
  const controller = new AbortController();
  const response = await fetch(`${caller.server.url}/v1/events${query}`, {
    headers: { ...caller.headers, ...headers },
    signal: controller.signal,
  });
  if (response.status !== 200) throw new Error(await response.text());
  const events = [];
  const problems = [];
  const parser = createParser({
    onEvent({ id, event, data }) {
      if (event === 'problem') problems.push(JSON.parse(data));
      else events.push({ id, ...JSON.parse(data) });
    },
  });
  const read = async () => {
    for await (const text of response.body!.pipeThrough(new TextDecoderStream())) parser.feed(text);
  };
  return {
    response,
    events,
    problems,
    ended: read().then(
      () => 'ended',
      () => 'cut',
    ),
    close: () => controller.abort(),
    /** Everything up to the record at this index, after which the stream is closed. */
    async through(index: number) {
      await eventually(() => expect(events.at(-1)?.data.index).toBeGreaterThanOrEqual(index));
      controller.abort();
      return events.filter(({ data }) => data.index <= index);
    },
  };
}
