import { CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import { AlreadyReserved, Ledger, reservationOf, WriteCommand, type Appended } from '#ledger';
import { ApiKeys, Problem } from '#platform';
import { issuedDraft, type Issued } from './issue-key.js';

export class RotateKey extends WriteCommand<
  Issued,
  Issued['facts'] & { id: string; replaces: string }
> {}

@CommandHandler(RotateKey)
export class RotateKeyHandler implements ICommandHandler<RotateKey> {
  constructor(
    private readonly ledger: Ledger,
    private readonly keys: ApiKeys,
  ) {}

  async execute({ write, body: { id, ...facts } }: RotateKey): Promise<Appended<Issued>> {
    if ((await this.keys.endedAmong([facts.replaces])).size > 0)
      throw new Problem(409, 'key_revoked', 'The key has been revoked, so it cannot be rotated.');
    const once = reservationOf(`successor of key ${facts.replaces}`);
    try {
      return await this.ledger.append(write, [issuedDraft(id, facts)], [once]);
    } catch (error) {
      if (!(error instanceof AlreadyReserved && error.key === once.key)) throw error;
      throw new Problem(409, 'already_rotated', 'The key has been rotated. Rotate its successor.');
    }
  }
}
