export { gatherEvidence } from './ci-run/evidence.js';
export type { GithubAccess } from './ci-run/github.js';
export { compareScores } from './evidence/compare.js';
export { childrenOf, parseMarkdown } from './markdown/parse.js';
export { withPlainWhiteSpace } from './markdown/white-space.js';
export type { Gathered, Vetting } from './method.js';
export { judge, judgeDelivery, methodOf, runCheck, stoppedResult, vetOrder } from './methods.js';
export type { ModelAccess, Remember } from './models/access.js';
export { consultModels, excerptSource, isForModels, usesModels } from './models/consult.js';
export { missingFor } from './models/missing.js';
export { restLeftMs } from './models/rest.js';
export {
  providerSettings,
  readModelSettings,
  SettingsError,
  type ModelSettings,
} from './models/settings.js';
export { recheck } from './recheck.js';
export { piecesOf } from './text/pieces.js';
