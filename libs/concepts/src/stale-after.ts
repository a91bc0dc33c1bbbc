import { InvalidConcept } from './frontmatter.js';

const YEAR_FIRST =
  /^(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:[t ]+(\d\d?:\d\d(?::\d\d(?:\.\d+)?)?) ?(z|utc|[+-]\d\d(?::?\d\d)?)?)?$/;
const DAY_FIRST = /^(\d\d?)(?:st|nd|rd|th|\.)?[ -]([a-z]{3,9})\.?,?[ -](\d{4})$/;
const MONTH_FIRST = /^([a-z]{3,9})\.? (\d\d?)(?:st|nd|rd|th)?,? (\d{4})$/;
const MONTHS =
  'january february march april may june july august september october november december'.split(
    ' ',
  );

const monthOf = (name = '') => String(MONTHS.findIndex((month) => month.startsWith(name)) + 1);

/** Year, month, day, time and offset. An order such as 01/02/2027 is ambiguous, and not read. */
function fieldsOf(text: string): (string | undefined)[] {
  const dayFirst = DAY_FIRST.exec(text);
  if (dayFirst) return [dayFirst[3], monthOf(dayFirst[2]), dayFirst[1]];
  const monthFirst = MONTH_FIRST.exec(text);
  if (monthFirst) return [monthFirst[3], monthOf(monthFirst[1]), monthFirst[2]];
  return YEAR_FIRST.exec(text)?.slice(1) ?? [];
}

/** The instant of a `stale_after`, in milliseconds. With no offset it is in UTC. */
export function parseStaleAfter(text: string): number {
  const [year = '', month = '', day = '', time = '00:00', zone = 'z'] = fieldsOf(
    text.trim().toLowerCase(),
  );
  const date = `${year}-${month.padStart(2, '0')}-${day.padStart(2, '0')}`;
  const offset = /^[+-]/.test(zone) ? zone.replace(':', '').padEnd(5, '0') : 'Z';
  const instant = Date.parse(`${date}T${time.replace(/^\d:/, '0$&')}${offset}`);
  // The parser takes 30 February for a day in March.
  if (Number.isNaN(instant) || !new Date(`${date}T00:00Z`).toISOString().startsWith(date)) {
    throw new InvalidConcept(
      `stale_after: "${text.slice(0, 80)}" is not one clear date. Write it as YYYY-MM-DD.`,
    );
  }
  return instant;
}
