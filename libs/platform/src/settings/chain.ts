import { z } from 'zod';
import { url, wholeNumber } from './kinds.js';

export const chainKey = z.templateLiteral(
  ['0x', z.string().regex(/^[0-9a-fA-F]{64}$/)],
  'must be a private key: 0x and 64 hex digits',
);

export const chainSettings = {
  rpcUrl: url(/^https?$/, 'https://sepolia.base.org')
    .optional()
    .describe('A Base Sepolia node. It is never published or logged. Unset, a local chain runs.'),
  operatorKey: chainKey
    .optional()
    .describe(
      'Deploys and runs the escrow, and mints identities. Unset, one is generated into the data folder.',
    ),
  relayerKey: chainKey
    .optional()
    .describe(
      "Gives feedback, and must differ from the operator's key. Unset, one is generated into the data folder.",
    ),
  minPrice: wholeNumber('must be a whole number of atomic USDC units, such as 1000')
    .optional()
    .describe(
      'The lowest price of a service, in atomic units. Unset, it is 1000, or 1 on the local chain.',
    ),
  dailyGasBudget: wholeNumber('must be a whole number of gas units, such as 5000000000')
    .default(5_000_000_000)
    .describe('Gas for all buyers without a vouch, in any 24 hours.'),
};
