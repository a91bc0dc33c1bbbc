import { savedReceipts } from './saved-receipts.js';

async function savedIn(file: string) {
  const saved = [];
  for await (const each of savedReceipts(file.split('\n'))) saved.push(each);
  return saved;
}

describe('a saved file', () => {
  const receipt = { leaf: '{}', proof: 'a\nb' };
  const pretty = JSON.stringify(receipt, null, 2);

  it.each([
    ['with CRLF and blank lines', `\r\n${pretty.replaceAll('\n', '\r\n')}\r\n\r\n`],
    ["of a write's answer", JSON.stringify({ data: { id: 1 }, receipt })],
    ["of a read's answer", JSON.stringify({ data: receipt })],
  ])('%s gives its receipt', async (_, file) =>
    expect(await savedIn(file)).toEqual([{ line: 1, receipt }]),
  );

  it('of JSON Lines names the line of a fault', async () => {
    expect(await savedIn(`${JSON.stringify(receipt)}\n\n{"leaf":1,"leaf":2}\n`)).toEqual([
      { line: 1, receipt },
      { line: 3, fault: expect.stringContaining('repeated') },
    ]);
  });

  it.each([
    [JSON.stringify([receipt], null, 2), 'it is a JSON list, and receipts go one to a line'],
    [' \r\n', 'the file is empty'],
  ])('that holds %j says why it is no receipt', async (file, fault) =>
    expect(await savedIn(file)).toEqual([{ line: 1, fault }]),
  );
});
