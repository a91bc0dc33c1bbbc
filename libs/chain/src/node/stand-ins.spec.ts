import { type Address, parseEventLogs, parseSignature, zeroAddress, zeroHash } from 'viem';
import { describeWithShared } from '../../../../test/support/shared.js';
import { artefact } from '../artefacts.js';
import { CHAIN_ID, IDENTITY_REGISTRY, REPUTATION_REGISTRY, USDC_ADDRESS } from '../network.js';
import { startBareAnvil } from '../testing/bare-anvil.js';
import { authorize, newAccount, Outsider } from '../testing/outsider.js';
import { installRealContracts, REAL_CONTRACTS } from '../testing/real-contracts.js';
import type { Anvil } from './anvil.js';

let anvil: Anvil;
let owner: Outsider;
let client: Outsider;

function contract(address: Address, name: Parameters<typeof artefact>[0]) {
  const { abi } = artefact(name);
  return {
    events: ({ logs }) => parseEventLogs({ abi, logs }).map(({ eventName }) => eventName),
    read: (functionName: string, ...args: unknown[]) =>
      owner.client.readContract({ address, abi, functionName, args }),
    write: (who: Outsider, functionName: string, ...args: unknown[]) =>
      who.write(address, abi, functionName, args),
  };
}
const usdc = contract(USDC_ADDRESS, 'StandInUsdc');
const identity = contract(IDENTITY_REGISTRY, 'StandInIdentityRegistry');
const reputation = contract(REPUTATION_REGISTRY, 'StandInReputationRegistry');

async function register() {
  const { logs } = await identity.write(owner, 'register', 'https://agent.example/card.json');
  return BigInt(logs[0].topics[3] as string);
}

describe('the stand-ins', () => behaveAsSpecified(async () => {}));
describeWithShared(REAL_CONTRACTS, 'the real contracts', () =>
  behaveAsSpecified(installRealContracts),
);

/** The same cases run on both, so the stand-ins cannot drift from what they stand in for. */
function behaveAsSpecified(install: (issuer: Outsider) => Promise<void>) {
  beforeAll(async () => {
    anvil = await startBareAnvil();
    [owner, client] = [await Outsider.on(anvil), await Outsider.on(anvil)];
    await install(owner);
  });
  afterAll(() => anvil.kill());

  describe('the token', () => {
    it('describes itself as USDC does', async () => {
      const facts = await Promise.all(
        ['name', 'symbol', 'version', 'decimals'].map((each) => usdc.read(each)),
      );
      expect(facts).toEqual(['USDC', 'USDC', '2', 6]);
    });

    it('takes a signature as v, r and s, once', async () => {
      const [payer, to] = [newAccount(), newAccount().address];
      await owner.usdc('mint', payer.address, 10n);
      const auth = await authorize(payer, { to, value: 4n });
      const { v, r, s } = parseSignature(auth.signature);
      await owner.usdc(
        'transferWithAuthorization',
        auth.from,
        to,
        4n,
        0n,
        auth.validBefore,
        auth.nonce,
        Number(v),
        r,
        s,
      );
      expect(await owner.balanceOf(to)).toBe(4n);
      await expect(owner.frontRun(auth)).rejects.toThrow(
        'FiatTokenV2: authorization is used or canceled',
      );
    });

    it('names why it refuses a payment, and logs the use of one just before its transfer', async () => {
      const [payer, to] = [newAccount(), newAccount().address];
      await owner.usdc('mint', payer.address, 10n);
      const auth = await authorize(payer, { to, value: 4n });
      const refuses = async (changes, reason: string, signer = payer) =>
        expect(owner.frontRun(await authorize(signer, { ...auth, ...changes }))).rejects.toThrow(
          reason,
        );
      await refuses({ validAfter: 2n ** 40n }, 'FiatTokenV2: authorization is not yet valid');
      await refuses({ validBefore: 1n }, 'FiatTokenV2: authorization is expired');
      await refuses({}, 'FiatTokenV2: invalid signature', newAccount());
      await refuses({ value: 11n }, 'ERC20: transfer amount exceeds balance');
      for (const account of [payer.address, to]) {
        await owner.usdc('blacklist', account);
        await refuses({}, 'Blacklistable: account is blacklisted');
        await owner.usdc('unBlacklist', account);
      }
      await owner.usdc('pause');
      await refuses({}, 'Pausable: paused');
      await expect(owner.cancel(payer, auth)).rejects.toThrow('Pausable: paused');
      await owner.usdc('unpause');
      expect(usdc.events(await owner.frontRun(auth))).toEqual(['AuthorizationUsed', 'Transfer']);
    });

    it('does not take the key of a payer that has code', async () => {
      const payer = newAccount();
      await owner.usdc('mint', payer.address, 10n);
      await owner.client.setCode({ address: payer.address, bytecode: '0x00' });
      const auth = await authorize(payer, { to: client.account.address, value: 4n });
      await expect(owner.frontRun(auth)).rejects.toThrow('FiatTokenV2: invalid signature');
    });
  });

  describe('the Identity registry', () => {
    it('logs a mint and a transfer in its own order', async () => {
      const eventsOf = async (...call: [string, ...unknown[]]) =>
        identity.events(await identity.write(owner, ...call));
      expect(await eventsOf('register')).toEqual(['Transfer', 'Registered', 'MetadataSet']);
      expect(await eventsOf('register', '')).toEqual([
        'Transfer',
        'MetadataUpdate',
        'Registered',
        'MetadataSet',
      ]);
      const parties = [owner.account.address, client.account.address];
      expect(await eventsOf('transferFrom', ...parties, await register())).toEqual([
        'MetadataSet',
        'Transfer',
      ]);
    });

    it("sets a wallet by that wallet's key, even if it has code, and forgets it on a transfer", async () => {
      const agentId = await register();
      const from = owner.account.address;
      expect(await identity.read('getAgentWallet', agentId)).toBe(from);
      const wallet = newAccount();
      await owner.client.setCode({ address: wallet.address, bytecode: '0x00' });
      const deadline = (await owner.client.getBlock()).timestamp + 200n;
      const signature = await wallet.signTypedData({
        domain: {
          name: 'ERC8004IdentityRegistry',
          version: '1',
          chainId: CHAIN_ID,
          verifyingContract: IDENTITY_REGISTRY,
        },
        types: {
          AgentWalletSet: [
            { name: 'agentId', type: 'uint256' },
            { name: 'newWallet', type: 'address' },
            { name: 'owner', type: 'address' },
            { name: 'deadline', type: 'uint256' },
          ],
        },
        primaryType: 'AgentWalletSet',
        message: { agentId, newWallet: wallet.address, owner: from, deadline },
      });
      const set = (who: Outsider, by: bigint) =>
        identity.write(who, 'setAgentWallet', agentId, wallet.address, by, signature);
      await expect(set(client, deadline)).rejects.toThrow('Not authorized');
      await expect(set(owner, deadline + 1n)).rejects.toThrow('invalid wallet sig');
      await expect(set(owner, deadline + 1000n)).rejects.toThrow('deadline too far');
      await expect(
        identity.write(owner, 'setMetadata', agentId, 'agentWallet', '0x'),
      ).rejects.toThrow('reserved key');
      await set(owner, deadline);
      expect(await identity.read('getAgentWallet', agentId)).toBe(wallet.address);
      await identity.write(owner, 'transferFrom', from, wallet.address, agentId);
      expect(await identity.read('getAgentWallet', agentId)).toBe(zeroAddress);
    });
  });

  describe('the Reputation registry', () => {
    it('summarises unrevoked feedback from others as a truncated mean', async () => {
      const agentId = await register();
      const from = client.account.address;
      const give = (who: Outsider, value: bigint, tag: string) =>
        reputation.write(who, 'giveFeedback', agentId, value, 0, tag, '', '', '', zeroHash);
      await expect(give(owner, 100n, 'a')).rejects.toThrow('Self-feedback not allowed');
      await give(client, 100n, 'a');
      await give(client, 0n, 'a');
      await give(client, 0n, 'b');
      const summary = (tag: string) => reputation.read('getSummary', agentId, [from], tag, '');
      expect(await summary('')).toEqual([3n, 33n, 0]);
      expect(await summary('a')).toEqual([2n, 50n, 0]);

      await reputation.write(client, 'revokeFeedback', agentId, 2n);
      await expect(reputation.write(client, 'revokeFeedback', agentId, 2n)).rejects.toThrow(
        'Already revoked',
      );
      expect(await summary('a')).toEqual([1n, 100n, 0]);
      const all = (await reputation.read(
        'readAllFeedback',
        agentId,
        [],
        '',
        '',
        false,
      )) as unknown[];
      expect(all.slice(0, 3)).toEqual([
        [from, from],
        [1n, 3n],
        [100n, 0n],
      ]);

      await reputation.write(
        owner,
        'appendResponse',
        agentId,
        from,
        3n,
        'https://agent.example/reply',
        zeroHash,
      );
      expect(await reputation.read('getResponseCount', agentId, zeroAddress, 0n, [])).toBe(1n);
      expect(await reputation.read('getResponseCount', agentId, from, 1n, [])).toBe(0n);
    });
  });
}
