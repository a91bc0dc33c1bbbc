import {
  getArgumentValues,
  getNamedType,
  getNullableType,
  isListType,
  isObjectType,
  Kind,
  type DocumentNode,
  type FieldNode,
  type GraphQLObjectType,
  type OperationDefinitionNode,
  type SelectionSetNode,
} from 'graphql';
import { Problem } from '#platform';
import { DEFAULT_PAGE_ROWS } from '#schemas';

const MAX_DEPTH = 10;
const MAX_COST = 200_000;

const OPERATION_COST = 10_000;
const LOAD_COST = 20;
/** How long a list is taken to be when it is not a page. */
const ASSUMED_LIST_LENGTH = 10;

interface Place {
  /** Null within introspection. */
  type: GraphQLObjectType | null;
  /** How often these fields may be resolved. */
  times: number;
  depth: number;
  pageRows: number;
}

/** Refuses a valid operation, before it runs, if it is too deep or may do too much work. */
export function refuseCostly(
  document: DocumentNode,
  operation: OperationDefinitionNode,
  root: GraphQLObjectType,
  variables: Record<string, unknown>,
): void {
  const fragments = new Map(
    document.definitions.flatMap((definition) =>
      definition.kind === Kind.FRAGMENT_DEFINITION ? [[definition.name.value, definition]] : [],
    ),
  );
  let cost = 0;

  // Every selection costs something, so the walk ends soon however the fragments multiply.
  function spend(amount: number): void {
    cost += amount;
    if (cost <= MAX_COST) return;
    const detail = `The query costs more than the limit of ${MAX_COST}. Ask for fewer rows, links or root fields.`;
    throw new Problem(400, 'query_too_costly', detail);
  }

  // Its lists are bounded by the schema, so only an alias could multiply its answer.
  function visitIntrospection({ alias, name, selectionSet }: FieldNode, depth: number): void {
    if (alias && name.value !== '__typename')
      throw new Problem(400, 'query_too_costly', 'Introspection fields cannot have aliases.');
    if (selectionSet) visit(selectionSet, { type: null, times: 1, depth, pageRows: 1 });
  }

  function visitField(node: FieldNode, { type, times, depth, pageRows }: Place): void {
    const field = type?.getFields()[node.name.value];
    if (!field) {
      visitIntrospection(node, depth);
      return;
    }
    if (depth > MAX_DEPTH) {
      const detail = `The query is nested deeper than the limit of ${MAX_DEPTH}.`;
      throw new Problem(400, 'query_too_deep', detail);
    }
    const { route, loads, page } = field.extensions;
    const listLength = page ? pageRows : ASSUMED_LIST_LENGTH;
    const results = isListType(getNullableType(field.type)) ? times * listLength : times;
    if (route) spend(OPERATION_COST);
    if (loads) spend(results * LOAD_COST);

    const inner = getNamedType(field.type);
    if (!node.selectionSet || !isObjectType(inner)) return;
    const { first } = getArgumentValues(field, node, variables) as { first?: number | null };
    visit(node.selectionSet, {
      type: inner,
      times: results,
      depth: depth + 1,
      pageRows: Math.max(1, first ?? DEFAULT_PAGE_ROWS),
    });
  }

  function visit({ selections }: SelectionSetNode, place: Place): void {
    for (const selection of selections) {
      spend(place.times);
      if (selection.kind === Kind.FIELD) visitField(selection, place);
      else {
        const fragment =
          selection.kind === Kind.INLINE_FRAGMENT ? selection : fragments.get(selection.name.value);
        if (fragment) visit(fragment.selectionSet, place);
      }
    }
  }

  visit(operation.selectionSet, { type: root, times: 1, depth: 1, pageRows: DEFAULT_PAGE_ROWS });
}
