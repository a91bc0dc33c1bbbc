import { randomBytes } from 'node:crypto';
import {
  type Abi,
  type Address,
  createTestClient,
  custom,
  type Hex,
  type PrivateKeyAccount,
  publicActions,
  toHex,
  walletActions,
} from 'viem';
import { generatePrivateKey, privateKeyToAccount } from 'viem/accounts';
import { usdcAbi } from '../abi.js';
import { artefact } from '../artefacts.js';
import { RpcError } from '../errors.js';
import type { Authorization } from '../escrow/payment.js';
import { transferTypedData } from '#deal';
import { type ChainKeys, USDC_ADDRESS } from '../network.js';
import type { RpcEndpoint } from '../node/json-rpc.js';

export const newAccount = () => privateKeyToAccount(generatePrivateKey());
export const newId = (): Hex => toHex(randomBytes(32));
export const newKeys = (): ChainKeys => ({
  operator: generatePrivateKey(),
  relayer: generatePrivateKey(),
});

/** An authorization that is valid for a year, unless `fields` says otherwise. */
export async function authorize(
  signer: PrivateKeyAccount,
  fields: Pick<Authorization, 'to' | 'value'> & Partial<Authorization>,
): Promise<Authorization> {
  const validBefore = BigInt(Math.floor(Date.now() / 1000) + 365 * 86_400);
  const message = { from: signer.address, validAfter: 0n, validBefore, nonce: newId(), ...fields };
  return { ...message, signature: await signer.signTypedData(transferTypedData(message)) };
}

/** Someone else on the chain, who uses viem and none of our sender. */
export class Outsider {
  readonly account = newAccount();
  readonly client;

  private constructor(readonly node: RpcEndpoint) {
    const request: RpcEndpoint['request'] = (call) =>
      node.request(call).catch((error) => {
        throw error instanceof RpcError ? error.answer : error;
      });
    const transport = custom({ request }, { retryCount: 0 });
    this.client = createTestClient({ mode: 'anvil', transport, cacheTime: 0 })
      .extend(publicActions)
      .extend(walletActions);
  }

  static async on(node: RpcEndpoint) {
    const outsider = new Outsider(node);
    await outsider.giveGas(outsider.account.address);
    return outsider;
  }

  call(method: string, ...params: unknown[]) {
    return this.node.request({ method, params });
  }

  giveGas(address: Address) {
    return this.client.setBalance({ address, value: 10n ** 21n });
  }

  /** Throws, naming the contract's error, if the call would revert. */
  async write(
    address: Address,
    abi: Abi,
    functionName: string,
    args: unknown[],
    account = this.account,
  ) {
    const call = { address, abi, functionName, args, account, chain: null };
    await this.client.simulateContract({ ...call, blockTag: 'pending' });
    return this.mined(await this.client.writeContract({ ...call, gas: 1_000_000n }));
  }

  async deploy(name: 'Escrow' | 'OwnedWallet', args: unknown[]) {
    return (await this.create(name, args)).contractAddress as Address;
  }

  /** Makes these calls in one transaction. */
  batch(target: Address, calls: Hex[]) {
    return this.create('Batcher', [target, calls]);
  }

  private async create(name: Parameters<typeof artefact>[0], args: unknown[]) {
    const { abi, creationCode: bytecode } = artefact(name);
    const hash = await this.client.deployContract({
      abi,
      bytecode,
      args,
      account: this.account,
      chain: null,
    });
    return this.mined(hash);
  }

  async mined(hash: Hex) {
    await until(() => this.call('eth_getTransactionReceipt', hash));
    const receipt = await this.client.getTransactionReceipt({ hash });
    expect(receipt.status).toBe('success');
    return receipt;
  }

  usdc(functionName: string, ...args: unknown[]) {
    return this.write(USDC_ADDRESS, usdcAbi, functionName, args);
  }

  balanceOf(account: Address) {
    const call = { address: USDC_ADDRESS, abi: usdcAbi } as const;
    return this.client.readContract({ ...call, functionName: 'balanceOf', args: [account] });
  }

  /** Takes an authorization straight to the token. */
  frontRun({ from, to, value, validAfter, validBefore, nonce, signature }: Authorization) {
    return this.usdc(
      'transferWithAuthorization',
      from,
      to,
      value,
      validAfter,
      validBefore,
      nonce,
      signature,
    );
  }

  async cancel(signer: PrivateKeyAccount, authorization: Authorization) {
    const { from: authorizer, nonce } = authorization;
    const signature = await signer.signTypedData({
      domain: transferTypedData(authorization).domain,
      types: {
        CancelAuthorization: [
          { name: 'authorizer', type: 'address' },
          { name: 'nonce', type: 'bytes32' },
        ],
      },
      primaryType: 'CancelAuthorization',
      message: { authorizer, nonce },
    });
    return this.usdc('cancelAuthorization', authorizer, nonce, signature);
  }
}

export async function until(condition: () => unknown): Promise<void> {
  for (let tries = 0; !(await condition()); tries++) {
    if (tries === 4000) throw new Error(`Never came true: ${condition.toString()}`);
    await new Promise((resolve) => setTimeout(resolve, 5));
  }
}
