import { Global, Module } from '@nestjs/common';
import { EventsController } from './feed/events.controller.js';
import { RecordFeed } from './feed/record-feed.js';
import { SharedReads } from './feed/shared-reads.js';
import { Notices } from './notices.js';
import { Pace } from './pace.js';
import { Parties } from './parties.js';
import { RevokedKeys } from './revoked-keys.js';

@Global()
@Module({
  controllers: [EventsController],
  providers: [Notices, Pace, Parties, RecordFeed, RevokedKeys, SharedReads],
  exports: [RecordFeed],
})
export class WebhooksModule {}
