import { zeroAddress, zeroHash } from 'viem';
import { paymentIn } from './payment-header.js';

describe('a payment header', () => {
  const times = { validAfter: '0', validBefore: '1' };
  const authorization = {
    from: zeroAddress,
    to: zeroAddress,
    value: '1',
    nonce: zeroHash,
    ...times,
  };
  const payload = { signature: '0x00', authorization };
  const json = JSON.stringify({
    x402Version: 1,
    scheme: 'exact',
    network: 'base-sepolia',
    payload,
  });

  it.each(['', ' ', '  '])('is read with or without its padding: %j', (tail) => {
    const padded = btoa(json + tail);
    for (const text of [padded, padded.replaceAll('=', '')])
      expect(paymentIn({ 'x-payment': text })?.transfer).toEqual(payload);
  });
});
