import { z } from 'zod';
import { DEFAULT_GITHUB_API_URL } from '#schemas';
import { url } from './kinds.js';

export const checkSettings = {
  githubApiUrl: url(/^https?$/, DEFAULT_GITHUB_API_URL)
    .default(DEFAULT_GITHUB_API_URL)
    .describe('The API that ci-run checks read runs from.'),
  githubToken: z
    .string()
    .regex(/^[!-~]+$/, 'must be a token, with no spaces')
    .optional()
    .describe(
      "Raises GitHub's rate limit and reads private repositories. Unset, only public runs are read.",
    ),
};
