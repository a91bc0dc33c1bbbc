import { print, type JsonOption } from '../output.js';

export interface Finding {
  name: string;
  ok: boolean;
  detail: string;
}

/** A probe says what it found, or throws what is wrong. */
export async function probe(name: string, look: () => Promise<string> | string): Promise<Finding> {
  try {
    return { name, ok: true, detail: await look() };
  } catch (error) {
    return { name, ok: false, detail: (error as Error).message };
  }
}

/** By name. One that does not apply is left out. */
export type Probes = Record<string, false | undefined | (() => Promise<string> | string)>;

export async function probeAll(probes: Probes): Promise<Finding[]> {
  const findings = [];
  for (const [name, look] of Object.entries(probes))
    if (look) findings.push(await probe(name, look));
  return findings;
}

/** Prints each finding under a headline, and exits 1 unless all are good. */
export function printFindings(
  options: JsonOption,
  findings: Finding[],
  headline: (ok: boolean) => string,
  more: object = {},
): void {
  const ok = findings.every((finding) => finding.ok);
  const lines = findings.map(
    ({ name, ok, detail }) => `  ${ok ? 'ok  ' : 'FAIL'}  ${name.padEnd(10)}  ${detail}`,
  );
  print(options, { ok, ...more, findings }, [headline(ok), ...lines]);
  if (!ok) process.exitCode = 1;
}
