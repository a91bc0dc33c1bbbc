import { Module } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance } from 'fastify';
import { AgentsModule } from '#agents';
import { ChecksModule } from '#checks';
import { PurchasesModule } from '#purchases';
import { AgentLookup } from './agent-lookup.js';
import { CatalogueController } from './catalogue.controller.js';
import { ContractsController } from './contracts.controller.js';
import { addErrorStrings } from './error-strings.js';
import { FiguresController } from './figures.controller.js';
import { IdentityController } from './identity.controller.js';
import { RegistrationController } from './registration.controller.js';
import { RepidController } from './repid.controller.js';
import { VerdictsController } from './verdicts.controller.js';

/** The API that TrustShell's clients expect, as a translation onto our commands and queries. */
@Module({
  imports: [AgentsModule, ChecksModule, PurchasesModule],
  controllers: [
    RegistrationController,
    IdentityController,
    RepidController,
    VerdictsController,
    FiguresController,
    CatalogueController,
    ContractsController,
  ],
  providers: [AgentLookup],
})
export class TrustshellModule {
  constructor({ httpAdapter }: HttpAdapterHost) {
    addErrorStrings(httpAdapter.getInstance<FastifyInstance>());
  }
}
