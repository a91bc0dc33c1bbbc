export const modelSettings = {};
