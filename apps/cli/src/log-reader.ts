import { formatTilePath, parseEntryBundle, TILE_WIDTH, type Leaf, type Tile } from '#proof';
import { isOnThisMachine, type Remote } from './remote.js';

const TILES_AHEAD = 8;

export async function readTile(remote: Remote, tile: Tile): Promise<Uint8Array> {
  // With no network between, compression would only cost both ends time.
  const headers = isOnThisMachine(remote.url) ? { 'accept-encoding': 'identity' } : undefined;
  const response = await remote.expect(`/log/tile/${formatTilePath(tile)}`, undefined, headers);
  return Buffer.from(await response.arrayBuffer());
}

/** The first `size` leaves as bytes, a bundle at a time and in order, with a few fetched ahead. */
export async function* readBundles(
  remote: Remote,
  size: number,
): AsyncGenerator<{ tile: Tile; entries: Uint8Array[] }> {
  const fetchBundle = async (index: number) => {
    const tile = {
      level: 'entries',
      index,
      width: Math.min(TILE_WIDTH, size - index * TILE_WIDTH),
    } as const;
    return { tile, entries: parseEntryBundle(await readTile(remote, tile)) };
  };
  const ahead: ReturnType<typeof fetchBundle>[] = [];
  for (let index = 0; index * TILE_WIDTH < size; index++) {
    const bundle = fetchBundle(index);
    // Its failure is reported when its turn comes, and not at all if the reader stops first.
    bundle.catch(() => undefined);
    if (ahead.push(bundle) > TILES_AHEAD) yield* ahead.splice(0, 1);
  }
  for (const bundle of ahead) yield await bundle;
}

const utf8 = new TextDecoder();

export const leafFrom = (entry: Uint8Array) => JSON.parse(utf8.decode(entry)) as Leaf;

/** The leaves as the server gives them, unchecked. */
export async function* readEntries(remote: Remote, size: number): AsyncGenerator<Leaf[]> {
  for await (const { entries } of readBundles(remote, size)) yield entries.map(leafFrom);
}
