import { Module } from '@nestjs/common';
import { ContentAccess } from '#ledger';
import type { EventOf } from '#schemas';
import { AgentsController } from './agents.controller.js';
import { Agents } from './agents.js';
import { CapSpendingHandler } from './cap-spending.js';
import { IssueKeyHandler } from './issue-key.js';
import { KeyIssuer } from './key-issuer.js';
import { KeysController } from './keys.controller.js';
import { LinkIdentityHandler } from './link-identity.js';
import { ListKeysHandler } from './list-keys.js';
import { MintIdentities } from './mint-identities.js';
import { ProveWalletHandler } from './prove-wallet.js';
import { RecoverKeyHandler, RecoveryChallenges } from './recover-key.js';
import { RegisterAgentHandler } from './register-agent.js';
import { GetRegistrationFileHandler } from './registration-file.js';
import { RequestIdentityHandler } from './request-identity.js';
import { RevokeKeyHandler } from './revoke-key.js';
import { Roster } from './roster.js';
import { RotateKeyHandler } from './rotate-key.js';
import { VouchForAgentHandler } from './vouch-for-agent.js';
import { WalletProofs } from './wallet-proofs.js';
import { WalletsController } from './wallets.controller.js';
import { WithdrawVouchHandler } from './withdraw-vouch.js';

@Module({
  controllers: [AgentsController, WalletsController, KeysController],
  providers: [
    Agents,
    Roster,
    KeyIssuer,
    MintIdentities,
    RegisterAgentHandler,
    VouchForAgentHandler,
    WithdrawVouchHandler,
    RequestIdentityHandler,
    LinkIdentityHandler,
    WalletProofs,
    ProveWalletHandler,
    CapSpendingHandler,
    GetRegistrationFileHandler,
    IssueKeyHandler,
    ListKeysHandler,
    RotateKeyHandler,
    RecoveryChallenges,
    RecoverKeyHandler,
    RevokeKeyHandler,
  ],
  exports: [Agents, KeyIssuer, Roster],
})
export class AgentsModule {
  constructor(access: ContentAccess) {
    // The name is a listing, but the wallet beside it is only a claim, so the content stays private.
    access.allow<EventOf<'agent.registered'>>(
      'agent.registered',
      ({ facts }, agentId) => facts.agentId === agentId,
    );
  }
}
