import type { QuoteSource } from '#schemas';
import { normalise, type Normalised } from './normalise.js';

export interface Extracted {
  text: string;
  /** Pages that show something but hold no text, as scans do. */
  picturePages: number[];
}

export interface Source extends Normalised, Pick<Extracted, 'picturePages'> {
  /** Whether the text was taken from a layout, which does not say exactly where spaces are. */
  laidOut: boolean;
}

export async function extract({ text, html, pdf }: QuoteSource): Promise<Extracted | string> {
  if (pdf !== undefined) return (await import('./pdf.js')).textOfPdf(Buffer.from(pdf, 'base64'));
  if (html !== undefined) return (await import('./html.js')).textOfHtml(html);
  if (text?.startsWith('%PDF-')) return 'The source is a PDF, but was given as text';
  return { text: text ?? '', picturePages: [] };
}

/** A source ready to be searched, or why it cannot be read. */
export async function readSource(source: QuoteSource): Promise<Source | string> {
  const extracted = await extract(source);
  if (typeof extracted === 'string') return extracted;
  const { text, picturePages } = extracted;
  return { ...normalise(text), picturePages, laidOut: source.text === undefined };
}
