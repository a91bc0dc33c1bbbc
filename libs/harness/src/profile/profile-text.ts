// profile.md is the person's own file. Each edit here changes the lines that it must, and no others.
import { badInput } from '../store/index.js';

export const SECTIONS = [
  'identity',
  'context',
  'values',
  'people-you-help',
  'style',
  'constraints',
  'model-priorities',
] as const;
export type Section = (typeof SECTIONS)[number];

export type Profile = Record<Section, { text: string; shared: boolean }>;

/** Any heading of these levels ends a section, so that what follows is not shared with it. */
const HEADING = /^ {0,3}(?:#[ \t]|##(?!#))(.*)$/;
/** Under a line of text, it makes that a heading too. */
const UNDERLINE = /^ {0,3}(?:=+|-{2,})[ \t]*$/;
const SHARE_FLAG = /^\s*share\s*:(.*)$/i;
const FLAG_VALUES = new Map(
  Object.entries({ true: true, yes: true, on: true, false: false, no: false, off: false }),
);

const slugOf = (title: string) => (title.toLowerCase().match(/[\p{L}\d]+/gu) ?? []).join('-');

const titleOf = (section: Section) =>
  section.replaceAll('-', ' ').replace(/^./, (letter) => letter.toUpperCase());

export function sectionNamed(name: string): Section {
  const section = SECTIONS.find((each) => each === slugOf(name));
  if (section) return section;
  throw badInput(`${name} is none of the sections: ${SECTIONS.join(', ')}`);
}

export function flagFrom(text: string, where: string): boolean {
  const flag = FLAG_VALUES.get(text.trim().toLowerCase());
  if (flag !== undefined) return flag;
  throw badInput(`${where}: share must be true or false, not "${text.trim()}"`);
}

const linesIn = (text: string) => text.split(/\r\n|\r|\n/);

/** Where a section stands among the lines: from its heading up to the next. */
function find(lines: string[], section: Section): { start: number; end: number } | undefined {
  const headings = lines.flatMap((line, at) => {
    const title = HEADING.exec(line)?.[1];
    return title === undefined ? [] : [{ at, slug: slugOf(title) }];
  });
  const [first, second] = headings.filter(({ slug }) => slug === section);
  if (second) throw badInput(`profile.md line ${second.at + 1}: a second ${section} section`);
  return (
    first && { start: first.at, end: headings.find(({ at }) => at > first.at)?.at ?? lines.length }
  );
}

/** A section's flag is its first line. Without one, it is not shared. */
function read(lines: string[], section: Section): Profile[Section] {
  const place = find(lines, section);
  if (!place) return { text: '', shared: false };
  const body = lines.slice(place.start + 1, place.end);
  const first = body.findIndex((line) => line.trim() !== '');
  const flag = SHARE_FLAG.exec(body[first] ?? '')?.[1];
  // It would belong to a heading that was not read as one, whose words would be shared with these.
  const stray = body.findIndex((line, at) => at > first && SHARE_FLAG.test(line));
  if (stray >= 0) {
    throw badInput(
      `profile.md line ${place.start + stray + 2}: a share line must come straight after a ## heading`,
    );
  }
  const shared = flag !== undefined && flagFrom(flag, `profile.md line ${place.start + first + 2}`);
  const underline = body.findIndex(
    (line, at) => at > first + 1 && UNDERLINE.test(line) && body[at - 1]?.trim(),
  );
  if (shared && underline >= 0) {
    throw badInput(
      `profile.md line ${place.start + underline + 1}: an underlined heading in a shared section. Write it with ## to keep what follows private, or with ### to share it`,
    );
  }
  return {
    text: (flag === undefined ? body : body.slice(first + 1)).join('\n').trim(),
    shared,
  };
}

export function parseProfile(text: string): Profile {
  const lines = linesIn(text);
  return Object.fromEntries(SECTIONS.map((section) => [section, read(lines, section)])) as Profile;
}

const linesOf = (section: Section, { text, shared }: Profile[Section]) => [
  `## ${titleOf(section)}`,
  '',
  `share: ${String(shared)}`,
  '',
  ...(text === '' ? [] : [...linesIn(text), '']),
];

export const BLANK_PROFILE = [
  '# Profile',
  '',
  '`counterfoil report` prints a section only if its first line is `share: true`.',
  '',
  ...SECTIONS.flatMap((section) => linesOf(section, { text: '', shared: false })),
].join('\n');

export function editSection(
  text: string,
  section: Section,
  change: Partial<Profile[Section]>,
): string {
  if (
    linesIn(change.text?.trim() ?? '').some((line) => HEADING.test(line) || SHARE_FLAG.test(line))
  )
    throw badInput("no line of a section's text can start with #, ## or share: (### is free)");
  const lines = linesIn(text);
  const { start, end } = find(lines, section) ?? { start: lines.length, end: lines.length };
  const changed = { ...read(lines, section), ...change };
  const replacement = linesOf(section, { ...changed, text: changed.text.trim() });
  const newline = text.includes('\r\n') ? '\r\n' : '\n';
  const edited = [...lines.slice(0, start), ...replacement, ...lines.slice(end)];
  // No edit may leave a file that cannot be read.
  read(edited, section);
  return edited.join(newline);
}
