import { receiptOf, type Appended } from '../record.js';

let last = { checkpoint: '', escaped: '' };

/** The inside of a checkpoint's JSON string, in ASCII. All the answers of one commit share it. */
function escapedCheckpoint(checkpoint: string): string {
  if (checkpoint !== last.checkpoint) {
    const ascii = JSON.stringify(checkpoint).replace(
      /[^ -~]/g,
      (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`,
    );
    last = { checkpoint, escaped: Buffer.from(ascii.slice(1, -1)).toString('latin1') };
  }
  return last.escaped;
}

/**
 * The JSON of `{ data, receipt }`, for the busiest route, at 70% of the cost of `JSON.stringify`.
 * Half of an answer is base64, which needs no scan, and the dash in a signature line would make
 * V8 hold and encode all of it at two bytes a character.
 */
export function writtenJson(data: object, appended: Appended): string {
  const { record, path, checkpoint, handovers } = appended;
  const { proof, ...receipt } = receiptOf({ record, path, checkpoint: '', handovers });
  const opening = JSON.stringify({ data, receipt }).slice(0, -'}}'.length);
  return `${opening},"proof":"${proof.replaceAll('\n', '\\n')}${escapedCheckpoint(checkpoint)}"}}`;
}
