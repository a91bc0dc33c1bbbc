import { posix } from 'node:path';
import { unescape } from 'node:querystring';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { stringify } from 'yaml';
import { sha256Hex } from '#proof';
import { okfLimits } from '#schemas';
import { readConcept, type Concept } from './concept.js';
import { hasFrontmatter, InvalidConcept, withLineFeeds } from './frontmatter.js';

/** Where a source's `resource` leads. */
export type Place = { url: string } | { path: string } | { nowhere: string };

export interface BundleEntry {
  size: number;
  read(): Uint8Array;
}

/** All that comes of parsing a Markdown file, as JSON, so that another process can do the work. */
export type Parsed = { concept: Concept; text: string } | { fault: string; text?: undefined };

export const isMarkdown = (path: string) => /\.md$/i.test(path);
const isHidden = (path: string) => /(?:^|\/)\./.test(path);
const folded = (path: string) => path.normalize().toLowerCase();

/** The first line keeps its indent, which tells code from a claim. */
const withoutMargins = (body: string) => body.replace(/^\s*\n/, '').trimEnd();

function remembered<Value>(compute: (path: string) => Value): (path: string) => Value {
  const known = new Map<string, Value>();
  return (path) => {
    if (!known.has(path)) known.set(path, compute(path));
    return known.get(path) as Value;
  };
}

/** The files of a bundle, by their paths from its root. Nothing else can be reached through it. */
export class Bundle {
  /** Null where two files differ only in letter case. */
  private readonly byFoldedPath = new Map<string, string | null>();
  private readonly adopted = new Map<string, Parsed>();
  private readonly followed = new WeakMap<Concept, string[]>();

  constructor(private readonly entries: ReadonlyMap<string, BundleEntry>) {
    for (const path of entries.keys()) {
      this.byFoldedPath.set(folded(path), this.byFoldedPath.has(folded(path)) ? null : path);
    }
  }

  readonly bytes = remembered((path) => this.entries.get(path)?.read() ?? new Uint8Array());

  /** A file as a concept, or why it is not one. */
  readonly concept = remembered((path): Concept | InvalidConcept => {
    const parsed = this.adopted.get(path);
    if (parsed) return 'fault' in parsed ? new InvalidConcept(parsed.fault) : parsed.concept;
    try {
      return readConcept(path, this.bytes(path));
    } catch (error) {
      if (error instanceof InvalidConcept) return error;
      throw error;
    }
  });

  /** A text file as evidence. A concept's stamps and results are none: they repeat its claims. */
  readonly text = remembered((path) => {
    const concept = isMarkdown(path) ? this.concept(path) : undefined;
    return !concept || concept instanceof InvalidConcept
      ? withLineFeeds(legacyHookDecode(this.bytes(path)))
      : (this.adopted.get(path)?.text ??
          `${stringify(concept.substance, { lineWidth: 0 })}\n${concept.body}`);
  });

  /** The same wherever the file says the same, whatever its line ends or stamps. */
  readonly digest = remembered((path) => {
    if (/\.pdf$/i.test(path)) return sha256Hex(this.bytes(path));
    const concept = isMarkdown(path) ? this.concept(path) : undefined;
    return sha256Hex(
      !concept || concept instanceof InvalidConcept
        ? this.text(path)
        : JSON.stringify([concept.substance, withoutMargins(concept.body)]),
    );
  });

  parsed(path: string): Parsed {
    const concept = this.concept(path);
    if (concept instanceof InvalidConcept) return { fault: concept.message };
    return { concept, text: this.text(path) };
  }

  /** Takes what another bundle's `parsed` gave for the same file, before this one has read it. */
  adopt(path: string, parsed: Parsed): void {
    this.adopted.set(path, parsed);
  }

  has(path: string): boolean {
    return this.entries.has(path);
  }

  conceptPaths(): string[] {
    return [...this.entries.keys()].filter((path) => this.isConcept(path)).sort();
  }

  isConcept(path: string): boolean {
    const name = posix.basename(path).toLowerCase();
    if (!this.entries.has(path) || !isMarkdown(path) || isHidden(path)) return false;
    if (name === 'index.md' || name === 'log.md') return false;
    return name !== 'readme.md' || hasFrontmatter(legacyHookDecode(this.bytes(path)));
  }

  /** Real bundles also leave out the `/` of a path from the root, and the `.md` of a concept. */
  locate(from: string, resource: string): Place {
    const written = resource.trim();
    if (/^https?:/i.test(written)) return { url: written };
    const name = written.replaceAll('\\', '/');
    const bases = name.startsWith('/') ? ['.'] : [posix.dirname(from), '.'];
    const candidates = [name, unescape(name.replace(/#.*/s, ''))]
      .flatMap((each) => bases.map((base) => posix.join(base, each)))
      .flatMap((each) => [each, `${each}.md`]);
    const path =
      candidates.find((each) => this.entries.has(each)) ??
      candidates.map((each) => this.byFoldedPath.get(folded(each))).find(Boolean);
    if (!path || isHidden(path)) return { nowhere: 'is no web address, and no file in the bundle' };
    if (path === from) return { nowhere: 'is the concept itself' };
    const tooLarge = (this.entries.get(path)?.size ?? 0) > okfLimits.sourceBytes;
    return tooLarge ? { nowhere: 'is larger than the limit of 5 MiB for a source' } : { path };
  }

  /** The files that a concept's sources lead to. */
  sourcePaths(concept: Concept): string[] {
    const paths =
      this.followed.get(concept) ??
      concept.sources.flatMap(({ resource }) => {
        const place = this.locate(concept.path, resource);
        return 'path' in place ? place.path : [];
      });
    this.followed.set(concept, paths);
    return paths;
  }
}
