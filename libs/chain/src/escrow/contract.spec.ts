import fc from 'fast-check';
import {
  type Address,
  BaseError,
  ContractFunctionRevertedError,
  getAddress,
  type Hex,
  parseEventLogs,
  type PrivateKeyAccount,
  toHex,
  zeroAddress,
} from 'viem';
import { escrowAbi, usdcAbi } from '../abi.js';
import { artefact } from '../artefacts.js';
import { USDC_ADDRESS } from '../network.js';
import type { Anvil } from '../node/anvil.js';
import { startBareAnvil } from '../testing/bare-anvil.js';
import { authorize, newAccount, newId, Outsider } from '../testing/outsider.js';
import type { Authorization, EscrowTerms } from './payment.js';
import { vaultAddress } from '#deal';

const HOLD_SECONDS = 1000;
const [operator, stranger] = [newAccount(), newAccount()];
let anvil: Anvil;
let world: Outsider;
let escrow: Address;

beforeAll(async () => {
  anvil = await startBareAnvil();
  world = await Outsider.on(anvil);
  for (const { address } of [operator, stranger]) await world.giveGas(address);
  escrow = getAddress(await world.deploy('Escrow', [USDC_ADDRESS, operator.address]));
});
afterAll(() => anvil.kill());

const as = (caller: PrivateKeyAccount, name: string, ...args: unknown[]) =>
  world.write(escrow, escrowAbi, name, args, caller);
const read = (functionName: string, ...args: unknown[]) =>
  world.client.readContract({ address: escrow, abi: artefact('Escrow').abi, functionName, args });

async function newDeal() {
  const [payer, seller] = [newAccount(), newAccount()];
  await world.giveGas(payer.address);
  await world.usdc('mint', payer.address, 1000n);
  const terms: EscrowTerms = {
    payer: payer.address,
    seller: seller.address,
    serviceHash: newId(),
    holdSeconds: HOLD_SECONDS,
  };
  const vault = vaultAddress(escrow, terms);
  const sign = (fields: Partial<Authorization> = {}) =>
    authorize(payer, { to: vault, value: 100n, ...fields });
  const balances = () =>
    Promise.all([terms.payer, vault, terms.seller].map((each) => world.balanceOf(each)));
  return { payer, terms, vault, id: newId(), auth: await sign(), sign, balances };
}

async function openDeal() {
  const deal = await newDeal();
  const { logs } = await as(operator, 'open', deal.terms, deal.id, deal.auth);
  const [opened] = parseEventLogs({ abi: escrowAbi, eventName: 'Opened', logs });
  return { ...deal, deadline: opened.args.deadline };
}

const nextBlockAt = (timestamp: number) => world.call('evm_setNextBlockTimestamp', timestamp);

describe('opening a hold', () => {
  it('moves the money to the vault that the terms name', async () => {
    const { terms, vault, balances } = await openDeal();
    expect(await read('vaultOf', terms)).toBe(vault);
    expect(await balances()).toEqual([900n, 100n, 0n]);
  });

  it('is for the operator alone, once for each id and each nonce', async () => {
    const { payer, terms, id, auth, sign } = await openDeal();
    await expect(as(payer, 'open', terms, newId(), await sign())).rejects.toThrow('NotAllowed');
    await expect(as(operator, 'open', terms, id, await sign())).rejects.toThrow('IdTaken');
    await expect(as(operator, 'open', terms, newId(), auth)).rejects.toThrow('NonceTaken');
  });

  it('refuses terms that the payer did not sign, and a zero seller', async () => {
    const { terms, id, auth } = await newDeal();
    const withSeller = (seller: Address) => as(operator, 'open', { ...terms, seller }, id, auth);
    await expect(withSeller(operator.address)).rejects.toThrow('invalid signature');
    await expect(withSeller(zeroAddress)).rejects.toThrow('BadTerms');
  });

  it('takes a front-run payment once, by its signature and only in time', async () => {
    const { terms, id, auth, sign, balances } = await newDeal();
    await world.frontRun(auth);
    await expect(as(operator, 'open', terms, id, { ...auth, value: 99n })).rejects.toThrow(
      'BadSignature',
    );
    await as(operator, 'open', terms, id, auth);
    expect(await balances()).toEqual([900n, 100n, 0n]);

    const validBefore = (await world.client.getBlock()).timestamp + 100n;
    const late = await sign({ validBefore });
    await world.frontRun(late);
    await nextBlockAt(Number(validBefore));
    await expect(as(operator, 'open', terms, newId(), late)).rejects.toThrow('OutsideValidity');
  });

  it("cannot fund a cancelled authorization with another hold's money", async () => {
    const { payer, terms, sign } = await openDeal();
    const cancelled = await sign();
    await world.cancel(payer, cancelled);
    await expect(as(operator, 'open', terms, newId(), cancelled)).rejects.toThrow('NotFunded');
  });
});

describe('ending a hold', () => {
  it('splits it once, as the operator says', async () => {
    const { payer, terms, id, balances } = await openDeal();
    await expect(as(payer, 'settle', terms, id, 0n)).rejects.toThrow('NotAllowed');
    await expect(as(operator, 'settle', terms, id, 101n)).rejects.toThrow('MoreThanHeld');
    await as(operator, 'settle', terms, id, 70n);
    expect(await balances()).toEqual([930n, 0n, 70n]);
    await expect(as(operator, 'settle', terms, id, 0n)).rejects.toThrow('NotOpen');
  });

  it('belongs to the operator until the last second before the deadline', async () => {
    const { payer, terms, id, deadline, balances } = await openDeal();
    await nextBlockAt(deadline - 1);
    await expect(as(payer, 'reclaim', terms, id)).rejects.toThrow('DeadlineNotReached');
    await as(operator, 'settle', terms, id, 100n);
    expect(await balances()).toEqual([900n, 0n, 100n]);
  });

  it('can only be a refund from the deadline on, and anyone may ask for it', async () => {
    const { terms, id, deadline, balances } = await openDeal();
    await nextBlockAt(deadline);
    await expect(as(operator, 'settle', terms, id, 1n)).rejects.toThrow('DeadlinePassed');
    await as(stranger, 'reclaim', terms, id);
    expect(await balances()).toEqual([1000n, 0n, 0n]);
  });

  it("keeps a blacklisted party's share for it, and pays the other", async () => {
    const { payer, terms, id, balances } = await openDeal();
    await world.usdc('blacklist', terms.seller);
    await as(operator, 'settle', terms, id, 70n);
    await as(payer, 'sweep', terms);
    await as(stranger, 'claim', terms, terms.seller);
    expect(await balances()).toEqual([930n, 70n, 0n]);
    await world.usdc('unBlacklist', terms.seller);
    await as(stranger, 'claim', terms, terms.seller);
    expect(await balances()).toEqual([930n, 0n, 70n]);
    await expect(as(stranger, 'claim', terms, terms.seller)).rejects.toThrow('NothingOwed');
  });
});

describe('a vault', () => {
  it('is swept by its payer, even before it is deployed, and never by a stranger', async () => {
    const { payer, terms, auth, balances } = await newDeal();
    await world.frontRun(auth);
    await expect(as(stranger, 'sweep', terms)).rejects.toThrow('NotAllowed');
    await as(payer, 'sweep', terms);
    expect(await balances()).toEqual([1000n, 0n, 0n]);
  });

  it('obeys nobody but the escrow', async () => {
    const { vault } = await openDeal();
    const theft = world.write(
      vault,
      artefact('Vault').abi,
      'pay',
      [operator.address, 1n],
      operator,
    );
    await expect(theft).rejects.toThrow('NotAllowed');
  });
});

describe('any sequence of calls', () => {
  const ACTIONS = [
    'open',
    'open',
    'open',
    'settle',
    'settle',
    'reclaim',
    'sweep',
    'claim',
    'front-run',
    'cancel',
    'blacklist',
    'wait',
  ] as const;
  const steps = fc.array(
    fc.record({
      action: fc.constantFrom(...ACTIONS),
      deal: fc.nat(1),
      purchase: fc.nat(1),
      caller: fc.constantFrom('operator', 'operator', 'operator', 'payer', 'stranger'),
      party: fc.constantFrom('payer', 'seller', 'seller', 'operator'),
      forged: fc.constantFrom(false, false, false, false, false, true),
      amount: fc.bigInt(0n, 110n),
    }),
    { minLength: 35, maxLength: 35 },
  );

  function unlessReverted(error: unknown) {
    const reverted =
      error instanceof BaseError && error.walk((e) => e instanceof ContractFunctionRevertedError);
    if (!reverted) throw error;
  }

  it("sends a vault's money only to its seller or payer, and never more than was held", async () => {
    const seen = new Set<string>();
    const property = fc.asyncProperty(fc.noBias(steps), async (script) => {
      const deals = [await newDeal(), await newDeal()];
      const auths = await Promise.all(deals.map(({ sign }) => Promise.all([sign(), sign()])));
      const ids: Hex[] = [toHex(1, { size: 32 }), toHex(2, { size: 32 })];
      const fromBlock = await world.client.getBlockNumber();

      for (const step of script) {
        const { payer, terms: real, vault } = deals[step.deal];
        const role = step.party === 'payer' ? 'payer' : 'seller';
        const terms = step.forged ? { ...real, [role]: operator.address } : real;
        const [id, auth] = [ids[step.purchase], auths[step.deal][step.purchase]];
        const caller = { operator, payer, stranger }[step.caller];
        const party = { ...real, operator: operator.address }[step.party];
        const actions = {
          open: () => as(caller, 'open', terms, id, auth),
          settle: () => as(caller, 'settle', terms, id, step.amount),
          reclaim: () => as(caller, 'reclaim', terms, id),
          sweep: () => as(caller, 'sweep', terms),
          claim: () => as(caller, 'claim', terms, party),
          'front-run': () => world.frontRun(auth),
          cancel: () => world.cancel(payer, auth),
          blacklist: () => world.usdc(step.amount < 70n ? 'blacklist' : 'unBlacklist', real.seller),
          wait: () => world.call('evm_increaseTime', HOLD_SECONDS),
        };
        await actions[step.action]().catch(unlessReverted);
        if (step.forged) {
          const pay = [caller.address, step.amount];
          await world.write(vault, artefact('Vault').abi, 'pay', pay, caller).catch(unlessReverted);
        }

        let due = 0n;
        for (const each of ids) {
          const [amount, , , closedBlock] = (await read('holds', vault, each)) as [
            bigint,
            number,
            number,
            number,
          ];
          if (!closedBlock) due += amount;
        }
        due += (await read('owed', vault, real.seller)) as bigint;
        expect(await read('reserved', vault)).toBe(due);
        expect(await world.balanceOf(vault)).toBeGreaterThanOrEqual(due);
      }

      const logs = await world.client.getLogs({ fromBlock });
      const events = parseEventLogs({ abi: escrowAbi, logs });
      const transfers = parseEventLogs({ abi: usdcAbi, eventName: 'Transfer', logs });
      for (const { eventName } of events) seen.add(eventName);
      for (const { terms, vault, balances } of deals) {
        for (const { args } of transfers.filter((each) => each.args.from === vault)) {
          expect([terms.payer, terms.seller]).toContain(args.to);
        }
        const awarded = events
          .map((each) =>
            each.eventName === 'Settled' && each.args.vault === vault ? each.args.toSeller : 0n,
          )
          .reduce((a, b) => a + b, 0n);
        const [ofPayer, inVault, ofSeller] = await balances();
        expect(ofSeller + ((await read('owed', vault, terms.seller)) as bigint)).toBe(awarded);
        expect(ofPayer + inVault + ofSeller).toBe(1000n);
      }
    });
    await fc.assert(property, { seed: 8004, numRuns: 8, endOnFailure: true });
    expect([...seen].sort()).toEqual([
      'Deferred',
      'Opened',
      'Paid',
      'Reclaimed',
      'Settled',
      'Swept',
    ]);
  });
});
