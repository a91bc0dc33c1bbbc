import { EventEmitter } from 'node:events';
import { pino } from 'pino';
import { ANONYMOUS } from '#platform';
import { RecordFeed } from './record-feed.js';

// Over HTTP the rate limit refuses first, unless the streams are opened a minute apart.
it('caps the streams that one address holds, however they were opened', async () => {
  const stopping = new AbortController();
  const feed = new RecordFeed(
    { commits: new EventEmitter() },
    { head: async () => ({ size: 0 }) },
    null,
    new Map(),
    null,
    null,
    { rateLimit: 2 },
    pino({ enabled: false }),
    stopping.signal,
  );
  const follow = (ip: string) => feed.follow({ caller: ANONYMOUS, ip });
  try {
    const first = await follow('2001:db8::1');
    await follow('2001:db8::1');
    await expect(follow('2001:db8::2')).rejects.toMatchObject({ code: 'too_many_streams' });
    await follow('2001:db8:1::1');

    first.close();
    first.close();
    await follow('2001:db8::1');
    await expect(follow('2001:db8::1')).rejects.toMatchObject({ code: 'too_many_streams' });
  } finally {
    stopping.abort();
  }
});
