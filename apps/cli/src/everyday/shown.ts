import type { Counterfoil, List, Written } from '#sdk';

export interface Context<Options = object> {
  ledger: Counterfoil;
  options: Options;
}

export interface Paging {
  limit: number;
  cursor?: string;
}

/** What a command prints: `value` with `--json`, in the API's own shape, and otherwise `lines`. */
export interface Shown {
  value: object;
  lines: string[];
  /** Whether it rests on a receipt. */
  verified?: true;
  exitCode?: number;
}

type Cell = string | number | null | undefined;

const decimal = new Intl.NumberFormat('en', { maximumFractionDigits: 6 });

export const usdc = (amount: string) => `${decimal.format(`${amount}e-6` as `${number}`)} USDC`;

export const pagingOf = ({ limit, cursor }: Paging) => ({ limit, cursor });

/** The last column is not padded, so that is the place for text of any length. */
export function table(rows: Cell[][]): string[] {
  const cells = rows.map((row) => row.map((cell) => String(cell ?? '-')));
  const widths = cells[0]?.map((_, i) => Math.max(...cells.map((row) => row[i]?.length ?? 0)));
  return cells.map((row) =>
    row.map((cell, i) => (i === row.length - 1 ? cell : cell.padEnd(widths?.[i] ?? 0))).join('  '),
  );
}

export const fields = (named: Record<string, Cell>) =>
  table(Object.entries(named).filter(([, value]) => value !== undefined && value !== null));

export const written = (value: Written<unknown>, ...lines: string[]): Shown => ({
  value,
  lines: [...lines, `Receipt ${value.receipt.id}`],
  verified: true,
});

export async function listed<Row>(
  list: List<Row>,
  columns: Record<string, (row: Row) => Cell>,
): Promise<Shown> {
  const page = await list.page();
  const rows = page.data.map((row) => Object.values(columns).map((cellOf) => cellOf(row)));
  const lines = rows.length > 0 ? table([Object.keys(columns), ...rows]) : ['None.'];
  return {
    value: page,
    lines: page.nextCursor ? [...lines, `More: --cursor ${page.nextCursor}`] : lines,
  };
}
