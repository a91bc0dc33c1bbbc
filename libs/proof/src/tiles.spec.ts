import fc from 'fast-check';
import { formatEntryBundle, formatTilePath, parseEntryBundle, parseTilePath } from './tiles.js';

describe('tiles', () => {
  it.each([
    ['0/005', { level: 0, index: 5, width: 256 }],
    ['0/273.p/112', { level: 0, index: 273, width: 112 }],
    ['entries/x001/000', { level: 'entries', index: 1000, width: 256 }],
    ['2/x001/x234/067.p/1', { level: 2, index: 1_234_067, width: 1 }],
  ])('are found at %s', (path, tile) => {
    expect([parseTilePath(path), formatTilePath(tile)]).toEqual([tile, path]);
  });

  it.each([
    '0/5',
    '00/005',
    '0/x000/005',
    '0/x005',
    '0/005.p/0',
    '0/005.p/256',
    '0/005.p/01',
    '0/005/',
    '-1/005',
    '64/005',
    '0/x999/x999/x999/x999/x999/999',
  ])('have no spelling %s', (path) => {
    expect(parseTilePath(path)).toBeNull();
  });

  it('bundle entries so that they read back', () => {
    const property = fc.property(
      fc.array(fc.uint8Array({ maxLength: 600, size: 'max' })),
      (entries) => {
        expect(parseEntryBundle(formatEntryBundle(entries))).toEqual(entries);
      },
    );
    fc.assert(property, { seed: 7 });
  });
});
