import { Query, QueryHandler, type IQueryHandler } from '@nestjs/cqrs';
import { CHAIN_ID } from '#chain';
import { Site } from '#platform';
import { Agents } from './agents.js';

// ERC-8004 asks for an image, and an agent has none. This one needs no server.
const IMAGE = `data:image/svg+xml,${encodeURIComponent(
  '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 8 8"><path fill="#4f46e5" d="M0 0h8v8H0z"/><path fill="none" stroke="#fff" d="m2 4 1.5 1.5L6 2.5"/></svg>',
)}`;

/** The file that an ERC-8004 identity's URI points at. */
export class GetRegistrationFile extends Query<object> {
  constructor(readonly agentId: string) {
    super();
  }
}

@QueryHandler(GetRegistrationFile)
export class GetRegistrationFileHandler implements IQueryHandler<GetRegistrationFile> {
  constructor(
    private readonly agents: Agents,
    private readonly site: Site,
  ) {}

  async execute({ agentId }: GetRegistrationFile): Promise<object> {
    const { name, identity } = await this.agents.get(agentId);
    return {
      type: 'https://eips.ethereum.org/EIPS/eip-8004#registration-v1',
      name: name ?? agentId,
      description: 'An agent whose work is checked and recorded on a Counterfoil ledger.',
      image: IMAGE,
      services: [{ name: 'web', endpoint: this.site.urlOf(`/v1/agents/${agentId}`) }],
      x402Support: true,
      active: true,
      registrations:
        identity.status === 'MINTED'
          ? [
              {
                agentId: Number(identity.tokenId),
                agentRegistry: `eip155:${CHAIN_ID}:${identity.registry}`,
              },
            ]
          : [],
      supportedTrust: ['reputation'],
    };
  }
}
