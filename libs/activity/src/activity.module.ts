import { Module } from '@nestjs/common';
import { AgentsModule } from '#agents';
import { ActivityController } from './activity.controller.js';
import { GetStatsHandler } from './get-stats.js';
import { ListAgentsHandler } from './list-agents.js';
import { ListCheckpointsHandler } from './list-checkpoints.js';
import { ListRatingsHandler, ListRecordsHandler } from './list-records.js';
import { OpenStretch } from './open-stretch.js';
import { Records } from './records.js';
import { SearchHandler } from './search.js';

@Module({
  imports: [AgentsModule],
  controllers: [ActivityController],
  providers: [
    OpenStretch,
    Records,
    GetStatsHandler,
    ListAgentsHandler,
    ListCheckpointsHandler,
    ListRatingsHandler,
    ListRecordsHandler,
    SearchHandler,
  ],
})
export class ActivityModule {}
