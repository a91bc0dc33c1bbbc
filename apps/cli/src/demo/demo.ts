import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { generateApiKey } from '#platform';
import { Counterfoil } from '#sdk';
import type { Server } from '../../../api/src/start-server.js';
import { print, UsageError, type JsonOption } from '../output.js';
import { readSettings, startAndAnnounce, stopRequested } from '../serve.js';
import { Play } from './play.js';

const shellWord = (text: string) => `'${text.replaceAll("'", `'\\''`)}'`;

async function playOn(
  { url, verifierKey, keys }: Server,
  dataDir: string,
  options: JsonOption,
): Promise<void> {
  // The real admin key is stored only as a hash, so the demo gets one that ends with this process.
  const adminKey = generateApiKey();
  keys.acceptAsAdmin(adminKey);
  const { chain } = await new Counterfoil({ url, verifierKey }).log();
  const admin = new Counterfoil({ url, verifierKey, escrow: chain.escrow, apiKey: adminKey });

  const receipt = await new Play(admin, chain, {
    heading: (title) => print(options, { heading: title }, ['', title]),
    step(text, receiptId) {
      const link = receiptId && `${url}/v1/receipts/${receiptId}`;
      print(options, { step: text, receipt: link }, [
        `  ${text}`,
        ...(receiptId ? [`      ${url}/receipts/${receiptId}`] : []),
      ]);
    },
  }).run();

  const file = join(dataDir, 'demo-receipt.json');
  await writeFile(file, `${JSON.stringify(receipt, null, 2)}\n`);
  print(options, { receiptFile: file, verifierKey }, [
    '',
    "The honest sale's receipt is saved, and verifies. Check it yourself, with the server on or off:",
    `  npx counterfoil verify ${shellWord(file)} --key ${shellWord(verifierKey)}`,
  ]);
}

export async function demo(options: JsonOption & { exit?: boolean }): Promise<void> {
  const config = readSettings();
  if (config.rpcUrl)
    throw new UsageError('The demo runs on its own local chain. Unset COUNTERFOIL_RPC_URL.');
  const stop = stopRequested();
  const server = await startAndAnnounce(config, { ...options, workers: true });
  try {
    await playOn(server, config.dataDir, options);
    if (options.exit) return;
    if (!options.json) console.log(`\nStill serving at ${server.url} (press Ctrl-C to stop).`);
    await stop;
  } finally {
    await server.stop();
  }
}
