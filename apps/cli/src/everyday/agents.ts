import type { Address } from 'viem';
import type { IssueKeyRequest, LeaderboardQuery, Written } from '#sdk';
import { agentIdOf, optionalAgentId, ownWallet } from './given.js';
import {
  fields,
  listed,
  pagingOf,
  usdc,
  written,
  type Context,
  type Paging,
  type Shown,
} from './shown.js';

const SHOWN_ONCE = 'The key is shown only now.';

const issued = (key: Written<{ id: string; apiKey: string }>) =>
  written(key, `Issued key ${key.data.id}. ${SHOWN_ONCE}`, `  ${key.data.apiKey}`);

const ranking = {
  ID: ({ id }: { id: string }) => id,
  REPID: ({ repid }: { repid: { score: number } }) => repid.score,
  TIER: ({ repid }: { repid: { tier: string } }) => repid.tier,
  NAME: ({ name }: { name: string | null }) => name,
};

export async function registerAgent(
  { ledger, options }: Context<{ wallet?: Address }>,
  name: string,
): Promise<Shown> {
  const registered = await ledger.registerAgent({ name, wallet: options.wallet });
  const { id, apiKey } = registered.data;
  return written(
    registered,
    `Registered ${name}. ${SHOWN_ONCE}`,
    `  export COUNTERFOIL_AGENT_ID=${id}`,
    `  export COUNTERFOIL_API_KEY=${apiKey}`,
  );
}

export async function showAgent({ ledger }: Context, reference: string): Promise<Shown> {
  const data = await ledger.findAgent(reference);
  const { id, name, repid, vouched, identity, registeredAt } = data;
  return {
    value: { data },
    lines: fields({
      Agent: id,
      Name: name,
      RepID: `${repid.score}, ${repid.tier}, with a confidence of ${repid.confidence}`,
      Vouched: vouched ? 'yes' : 'no',
      Identity: identity.status === 'MINTED' ? `token ${identity.tokenId}` : identity.status,
      Registered: registeredAt,
    }),
  };
}

export const listAgents = ({ ledger, options }: Context<Paging>) =>
  listed(ledger.agents(pagingOf(options)), ranking);

export const leaderboard = ({ ledger, options }: Context<Paging>) =>
  listed(ledger.leaderboard(pagingOf(options) as LeaderboardQuery), ranking);

export const vouch = async ({ ledger }: Context, agent: string) =>
  written(await ledger.vouchForAgent(await agentIdOf(ledger, agent)), `Vouched for ${agent}.`);

export async function proveWallet({ ledger }: Context, agent: string): Promise<Shown> {
  const account = await ownWallet();
  const [id, wallet] = [await agentIdOf(ledger, agent), account.address];
  const signature = await account.signMessage(await ledger.walletChallenge(id, { wallet }));
  return written(await ledger.proveWallet(id, { wallet, signature }), `Proved ${wallet}.`);
}

export async function rate(
  { ledger, options }: Context<{ comment?: string; purchase?: string; from?: string }>,
  agent: string,
  rating: number,
): Promise<Shown> {
  const rated = await ledger.rateAgent({
    agentId: await agentIdOf(ledger, agent),
    fromAgentId: await optionalAgentId(ledger, options.from),
    rating,
    comment: options.comment,
    purchaseId: options.purchase,
  });
  return written(rated, `Rated ${agent} ${rating} of 100.`);
}

export const faucet = async ({ ledger }: Context, address: Address, amount: string) =>
  written(await ledger.faucet({ address, amount }), `Sent ${usdc(amount)} to ${address}.`);

export const listKeys = ({ ledger, options }: Context<Paging>) =>
  listed(ledger.keys(pagingOf(options)), {
    ID: ({ id }) => id,
    ROLE: ({ role }) => role,
    AGENT: ({ agentId }) => agentId,
    STATE: ({ revoked, expiresAt }) =>
      revoked ? 'revoked' : expiresAt ? `until ${expiresAt}` : 'live',
  });

export async function issueKey({ ledger }: Context, role: string, agent?: string): Promise<Shown> {
  const request = { role: role.toLowerCase(), agentId: await optionalAgentId(ledger, agent) };
  return issued(await ledger.issueKey(request as IssueKeyRequest));
}

export const rotateKey = async ({ ledger, options }: Context<{ overlap?: number }>, id: string) =>
  issued(await ledger.rotateKey(id, { overlapSeconds: options.overlap }));

export async function recoverKey({ ledger }: Context, agent: string): Promise<Shown> {
  const [account, id] = [await ownWallet(), await agentIdOf(ledger, agent)];
  const signature = await account.signMessage(await ledger.recoveryChallenge(id));
  return issued(await ledger.recoverKey(id, { signature }));
}

export const revokeKey = async ({ ledger }: Context, id: string) =>
  written(await ledger.revokeKey(id), `Revoked key ${id}.`);
