import { GraphQLID, GraphQLList, GraphQLNonNull, GraphQLString } from 'graphql';
import { parseInput } from '#platform';
import { eventsQuery, liveEvent } from '#schemas';
import { shapeOf } from './json-schema.js';
import { SafeInt } from './scalars.js';
import type { Fields, Types } from './types.js';

interface EventsArgs {
  from?: number | null;
  types?: string[] | null;
  agentId?: string | null;
}

export function subscriptionsOf(types: Types): Fields {
  return {
    events: {
      type: types.field('output', 'LiveEvent', shapeOf(liveEvent, 'output')).type,
      description: 'Each record as it is written, with its receipt. Like `GET /v1/events`.',
      args: {
        from: { type: SafeInt, description: 'The first log index. By default, the next written.' },
        types: {
          type: new GraphQLList(new GraphQLNonNull(GraphQLString)),
          description: 'Record types, or families such as `purchase.*`.',
        },
        agentId: { type: GraphQLID, description: 'Only the records that concern this agent.' },
      },
      subscribe(_root, { from, types, agentId }: EventsArgs, { caller, ip, services }) {
        const filter = parseInput(eventsQuery, {
          from: from?.toString(),
          types: types ?? undefined,
          agentId: agentId ?? undefined,
        });
        return services.feed.follow({ caller, ip, ...filter });
      },
      resolve: (event) => event,
    },
  };
}
