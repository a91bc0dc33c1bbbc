import {
  createSourceEventStream,
  execute,
  getOperationAST,
  getVariableValues,
  GraphQLError,
  locatedError,
  parse,
  printSchema,
  validate,
  type DocumentNode,
  type ExecutionArgs,
  type ExecutionResult,
  type GraphQLSchema,
} from 'graphql';
import { LRUCache } from 'lru-cache';
import type { Logger } from 'pino';
import { Problem, type EndpointSpec } from '#platform';
import type { GraphqlRequest } from '#schemas';
import type { Context } from './context.js';
import { refuseCostly } from './cost.js';
import { schemaOf } from './schema.js';

/** Validation compares fields pairwise, so a document must be short. Data belongs in variables. */
const MAX_TOKENS = 2000;
const MAX_ERRORS = 20;

type Checked = ExecutionArgs & { isSubscription: boolean };
type Results = (ended: AbortSignal) => AsyncIterable<ExecutionResult>;
type Refused = { errors: readonly GraphQLError[] };

/** Checks documents against the schema and the limits, and runs them. */
export class Engine {
  readonly schema: GraphQLSchema;
  private readonly valid = new LRUCache<string, DocumentNode>({
    maxSize: 500_000,
    sizeCalculation: (_document, query) => query.length + 1,
  });

  constructor(
    endpoints: EndpointSpec[],
    private readonly logger: Logger,
  ) {
    this.schema = schemaOf(endpoints);
  }

  sdl(): string {
    return printSchema(this.schema);
  }

  /** One result or, for a subscription, a source of them. Each result gets a context of its own. */
  async run(
    request: GraphqlRequest,
    newContext: () => Context,
  ): Promise<ExecutionResult | Results> {
    const checked = this.checked(request);
    if ('errors' in checked) return this.presented(checked);
    const resultOf = async (rootValue?: unknown) =>
      this.presented(await execute({ ...checked, rootValue, contextValue: newContext() }));
    if (!checked.isSubscription) return resultOf();

    const events = await createSourceEventStream({ ...checked, contextValue: newContext() });
    if (!(Symbol.asyncIterator in events)) return this.presented(events);
    const shown = (error: unknown) => this.presented({ errors: [locatedError(error, undefined)] });
    return async function* (ended) {
      const close = () => void events[Symbol.asyncIterator]().return?.();
      if (ended.aborted) close();
      ended.addEventListener('abort', close);
      try {
        for await (const event of events) yield await resultOf(event);
      } catch (error) {
        yield shown(error);
      }
    };
  }

  private presented(result: ExecutionResult): ExecutionResult {
    const errors = result.errors?.slice(0, MAX_ERRORS).map((error) => this.shown(error));
    return errors ? { ...result, errors } : result;
  }

  private checked(request: GraphqlRequest): Checked | Refused {
    try {
      return this.check(request);
    } catch (error) {
      return { errors: [error instanceof GraphQLError ? error : locatedError(error, undefined)] };
    }
  }

  private check({ query, variables, operationName }: GraphqlRequest): Checked | Refused {
    const { schema } = this;
    let document = this.valid.get(query);
    if (!document) {
      document = parse(query, { maxLexicalTokens: MAX_TOKENS });
      const errors = validate(schema, document, undefined, { maxErrors: MAX_ERRORS });
      if (errors.length > 0) return { errors };
      this.valid.set(query, document);
    }

    const operation = getOperationAST(document, operationName);
    const root = operation && schema.getRootType(operation.operation);
    if (!root) throw new GraphQLError("operationName must name one of the document's operations.");
    const definitions = operation.variableDefinitions ?? [];
    const { coerced, errors } = getVariableValues(schema, definitions, variables ?? {}, {
      maxErrors: MAX_ERRORS,
    });
    if (errors) return { errors };

    refuseCostly(document, operation, root, coerced);
    const isSubscription = root === schema.getSubscriptionType();
    return { schema, document, operationName, variableValues: variables, isSubscription };
  }

  /** An unexpected failure's message may quote content, so it goes to the log only. */
  private shown(error: GraphQLError): GraphQLError {
    const { originalError: cause, nodes, path } = error;
    if (!cause || cause instanceof GraphQLError) return error;
    if (cause instanceof Problem) {
      const { detail, ...extensions } = cause.toDocument();
      return new GraphQLError(detail, { nodes, path, extensions });
    }
    this.logger.error({ err: cause }, 'a GraphQL field failed');
    const extensions = { status: 500, code: 'internal_error' };
    return new GraphQLError('The server failed. Its log has the cause.', {
      nodes,
      path,
      extensions,
    });
  }
}
