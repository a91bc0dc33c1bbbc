import { Module } from '@nestjs/common';
import { AgentsModule } from '#agents';
import { ContentAccess, Projections } from '#ledger';
import type { EventOf } from '#schemas';
import { Checker } from './checker.js';
import { ChecksController } from './checks.controller.js';
import { Checks } from './checks.js';
import { CompareClaimsHandler } from './comparisons/compare-claims.js';
import { ComparisonsController } from './comparisons/comparisons.controller.js';
import { GetComparisonHandler } from './comparisons/get-comparison.js';
import { DailyCaps } from './daily-caps.js';
import {
  AddDocumentHandler,
  GrantDocumentsHandler,
  RemoveDocumentHandler,
} from './documents/commands.js';
import { DocumentsController } from './documents/documents.controller.js';
import { Documents } from './documents/documents.js';
import { GetCheckHandler } from './get-check.js';
import { GrantRepositoriesHandler } from './grant-repositories.js';
import { GrantsController } from './grants.controller.js';
import { Grants } from './grants.js';
import { ListChecksHandler } from './list-checks.js';
import { CheckQueue } from './queue/check-queue.js';
import { GetQuorumHealthHandler } from './quorum/get-quorum-health.js';
import { ListModelCardsHandler } from './quorum/list-model-cards.js';
import { ModelsController } from './quorum/models.controller.js';
import { RunCheckHandler } from './run-check.js';
import { Subjects } from './subjects.js';
import { TrackClaimHandler, UntrackClaimHandler } from './tracking/commands.js';
import { RecheckClaims } from './tracking/recheck-claims.js';
import { TrackedClaims } from './tracking/tracked-claims.js';
import { TrackingController } from './tracking/tracking.controller.js';
import { CheckRow, verdictsView } from './verdicts.view.js';

export const checkEntities = [CheckRow];

/** The agent whose claim it is may read these, whoever asked for the check. */
const ABOUT_A_CLAIM = [
  'check.recorded',
  'check.requested',
  'check.progressed',
  'claim.tracked',
] as const;

@Module({
  imports: [AgentsModule],
  controllers: [
    ChecksController,
    ComparisonsController,
    DocumentsController,
    GrantsController,
    ModelsController,
    TrackingController,
  ],
  providers: [
    Checker,
    CheckQueue,
    Checks,
    DailyCaps,
    Documents,
    Grants,
    RecheckClaims,
    Subjects,
    TrackedClaims,
    AddDocumentHandler,
    CompareClaimsHandler,
    GrantDocumentsHandler,
    GrantRepositoriesHandler,
    RemoveDocumentHandler,
    RunCheckHandler,
    TrackClaimHandler,
    UntrackClaimHandler,
    GetCheckHandler,
    GetComparisonHandler,
    GetQuorumHealthHandler,
    ListChecksHandler,
    ListModelCardsHandler,
  ],
  exports: [Checker, Checks, DailyCaps],
})
export class ChecksModule {
  constructor(access: ContentAccess, projections: Projections) {
    projections.add(verdictsView);
    for (const type of ABOUT_A_CLAIM)
      access.allow<EventOf<typeof type>>(type, ({ facts }, agentId) => facts.agentId === agentId);
  }
}
