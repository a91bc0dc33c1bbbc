import { z } from 'zod';
import { jsonObject, text } from './common.js';

export const graphqlRequest = z.strictObject({
  query: text(1024 * 1024),
  variables: jsonObject.nullish(),
  operationName: z.string().nullish(),
  extensions: jsonObject.nullish(),
});
export type GraphqlRequest = z.infer<typeof graphqlRequest>;

export const graphqlAnswer = z.object({
  data: jsonObject.nullish(),
  errors: z.array(z.looseObject({ message: z.string() })).optional(),
});
