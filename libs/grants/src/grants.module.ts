import { Module } from '@nestjs/common';
import { AgentsModule } from '#agents';
import { ContentAccess } from '#ledger';
import type { ToolGrantEvent } from '#schemas';
import { GrantToolsHandler, RevokeToolsHandler } from './change-grant.js';
import { ToolGrantsController } from './grants.controller.js';
import { ReportOutcomeHandler } from './report-outcome.js';
import { ToolGrants } from './tool-grants.js';

@Module({
  imports: [AgentsModule],
  controllers: [ToolGrantsController],
  providers: [ToolGrants, GrantToolsHandler, RevokeToolsHandler, ReportOutcomeHandler],
})
export class GrantsModule {
  constructor(access: ContentAccess) {
    access.allow<ToolGrantEvent>('tools.granted', ({ facts }, id) => facts.agentId === id);
  }
}
