import { Injectable } from '@nestjs/common';
import { Agents } from '#agents';
import { speakingFor, type Caller } from '#platform';

@Injectable()
export class Subjects {
  constructor(private readonly agents: Agents) {}

  /** The agent whose claim is to be checked, if it is anyone's. */
  async of(caller: Caller, named: string | undefined): Promise<string | null> {
    if (caller.role === 'anonymous' && !named) return null;
    const agentId = speakingFor(caller, named, 'agentId') ?? null;
    if (agentId) await this.agents.mustExist([agentId], () => 'agentId');
    return agentId;
  }
}
