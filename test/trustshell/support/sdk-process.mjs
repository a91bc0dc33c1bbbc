// Runs calls of the published SDK for a test, unchanged and in a process that is confined.
import process from 'node:process';
import * as sdk from '@hyperdag/trustshell';

const { TrustShell } = sdk;
const functions = {
  init: async (config) => (await TrustShell.init(config)).health,
  methods: () => Object.getOwnPropertyNames(TrustShell.prototype),
  buildX402Payment: sdk.buildX402Payment,
  verifyProof: sdk.verify,
};

process.on('message', async ({ id, config, name, args }) => {
  try {
    const value = await (functions[name]?.(...args) ?? new TrustShell(config)[name](...args));
    process.send({ id, value });
  } catch ({ message, status }) {
    process.send({ id, error: { message, status } });
  }
});
