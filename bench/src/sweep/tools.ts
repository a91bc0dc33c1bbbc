// MCP's tools, over HTTP. None of them pays.
import type { Case } from './cases.js';
import { send } from './clients.js';
import { anyOf, type Ledger } from './ledger.js';
import { CHECKS } from './samples.js';

export async function toolCases({ url, ids, rest }: Ledger): Promise<Case[]> {
  const one = (kind: string) => anyOf(ids[kind] ?? []);
  const { id, index, leaf, proof } = await rest.ask<Record<string, unknown>>('receipt', {
    id: one('receipts'),
  });
  const tools: [name: string, args: () => object, label?: string, shows?: RegExp][] = [
    ['status', () => ({})],
    ['get_check', () => ({ id: one('checks') })],
    ['list_checks', () => ({})],
    ['get_repid', () => ({ agent: one('agents') })],
    ['get_leaderboard', () => ({})],
    ['prove_repid', () => ({ agent: one('agents') })],
    ['get_receipt', () => ({ reference: one('receipts') })],
    ['verify_receipt', () => ({ receipt: { id, index, leaf, proof } }), '', /"verified":true/],
    ['list_services', () => ({})],
    ['get_service', () => ({ id: one('services') })],
    ['get_purchase', () => ({ id: one('purchases') })],
    ['search', () => ({ q: 'agent 99' })],
    ...CHECKS.map((check): (typeof tools)[number] => [
      'run_check',
      () => ({ check }),
      check.method,
      /"verdict":"SUPPORTED"/,
    ]),
  ];
  return tools.map(([name, args, label, shows]) => ({
    through: 'MCP',
    name,
    label,
    shows,
    prepare() {
      const params = { name, arguments: args() };
      const input = { jsonrpc: '2.0', id: 1, method: 'tools/call', params };
      return () => send(`${url}/mcp`, { input });
    },
  }));
}
