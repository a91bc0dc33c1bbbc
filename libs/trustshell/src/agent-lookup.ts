import { Injectable } from '@nestjs/common';
import { Roster } from '#agents';
import { excerpt, Problem } from '#platform';
import { id } from '#schemas';

/** TrustShell names an agent by its id or by its name. */
@Injectable()
export class AgentLookup {
  constructor(private readonly roster: Roster) {}

  /** An id is never read as a name: anyone could register another agent's id as theirs. */
  async find(reference: string): Promise<string | undefined> {
    const parsed = id.safeParse(reference.trim());
    if (parsed.success) return parsed.data;
    if (!reference) return undefined;
    return (await this.roster.page({ name: reference, limit: 1 })).data[0];
  }

  async idOf(reference: string): Promise<string> {
    const found = await this.find(reference);
    if (found) return found;
    throw new Problem(404, 'agent_not_found', `No agent has the id or name ${excerpt(reference)}.`);
  }
}
