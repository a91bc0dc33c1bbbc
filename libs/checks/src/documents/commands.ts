import { CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import { Agents } from '#agents';
import { Ledger, newId, Streams, WriteCommand, type Aggregate, type Appended } from '#ledger';
import type {
  AddDocumentRequest,
  DocumentEvent,
  DocumentsGrant,
  DocumentsGrantEvent,
  EventOf,
} from '#schemas';
import { searcherAggregate } from './documents.js';

type Added = EventOf<'document.added'>;

export class AddDocument extends WriteCommand<Added, AddDocumentRequest> {}

@CommandHandler(AddDocument)
export class AddDocumentHandler implements ICommandHandler<AddDocument> {
  constructor(private readonly ledger: Ledger) {}

  execute({ write, body: content }: AddDocument): Promise<Appended<Added>> {
    const id = newId();
    return this.ledger.append<Added>(write, [
      {
        id,
        type: 'document.added',
        stream: `document/${id}`,
        expectedVersion: 0,
        facts: {},
        content,
      },
    ]);
  }
}

const documentAggregate: Aggregate<DocumentEvent['type'] | null, DocumentEvent, never> = {
  kind: 'document',
  initial: null,
  evolve: (_earlier, { type }) => type,
  refusals: {},
};

export class RemoveDocument extends WriteCommand<DocumentEvent, { documentId: string }> {}

@CommandHandler(RemoveDocument)
export class RemoveDocumentHandler implements ICommandHandler<RemoveDocument> {
  constructor(private readonly streams: Streams) {}

  async execute({ write, body: facts }: RemoveDocument): Promise<Appended<DocumentEvent>> {
    const removal: DocumentEvent = { type: 'document.removed', facts, content: {} };
    const { type } = removal;
    const appended = await this.streams.decide(
      write,
      documentAggregate,
      facts.documentId,
      (last) =>
        last
          ? { ok: true, events: last === type ? [] : [removal] }
          : { ok: false, refusal: 'not_found' },
    );
    return appended ?? this.streams.earlier(`document/${facts.documentId}`, type);
  }
}

export class GrantDocuments extends WriteCommand<
  DocumentsGrantEvent,
  DocumentsGrant & { agentId: string }
> {}

@CommandHandler(GrantDocuments)
export class GrantDocumentsHandler implements ICommandHandler<GrantDocuments> {
  constructor(
    private readonly streams: Streams,
    private readonly agents: Agents,
  ) {}

  async execute({ write, body: facts }: GrantDocuments): Promise<Appended<DocumentsGrantEvent>> {
    await this.agents.mustExist([facts.agentId], () => 'id');
    return this.streams.record(write, searcherAggregate, facts.agentId, () => ({
      ok: true,
      events: [{ type: 'documents.granted', facts, content: {} }],
    }));
  }
}
