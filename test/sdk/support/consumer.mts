// Compiled, never run, as a project that depends on the package would compile it.
import { parseVerifierKey, sha256Hex, verifyReceipt } from 'counterfoil/proof';
import { Counterfoil, type Verdict } from 'counterfoil/sdk';

const ledger = new Counterfoil({ url: '', verifierKey: '' });
const { data, receipt } = await ledger.runCheck({ method: 'arithmetic', text: '1 + 1 = 2' });
export const verdict: Verdict | null = data.verdict;
export const ok: boolean = verifyReceipt(receipt, parseVerifierKey('')).ok;

const record = await ledger.record(receipt.id);
export const rating: number = record.type === 'reputation.rated' ? record.facts.rating : 0;

// A type that failed to resolve would be `any`, and would let these through.
// @ts-expect-error There is no such method.
await ledger.runCheck({ method: 'guess', text: '' });
// @ts-expect-error A status is text.
export const status: number = (await ledger.purchase('')).status;
// @ts-expect-error A digest is text.
export const digest: number = sha256Hex('');
