// Five fields, or a shorthand that starts with "@". Upstream: validateScheduleFormat, and robfig/cron's ParseStandard.
import { didYouMean } from '../../util/suggest.ts';

interface Unit {
  name: string;
  least: number;
  most: number;
  /** Names for its values, from the least. */
  words?: string[];
}

const UNITS: Unit[] = [
  { name: 'minute', least: 0, most: 59 },
  { name: 'hour', least: 0, most: 23 },
  { name: 'day of the month', least: 1, most: 31 },
  { name: 'month', least: 1, most: 12, words: 'jan feb mar apr may jun jul aug sep oct nov dec'.split(' ') },
  { name: 'day of the week', least: 0, most: 6, words: 'sun mon tue wed thu fri sat'.split(' ') },
];
const SHORTHANDS = ['@yearly', '@annually', '@monthly', '@weekly', '@daily', '@midnight', '@hourly'];
const EVERY = /^@every [-+]?(0|((\d+(\.\d*)?|\.\d+)(ns|[u\u00b5\u03bcm]s|[smh]))+)$/;
const NUMBER = /^\+?\d+$/;

interface ScheduleError {
  message: string;
  hint?: string;
}

export function scheduleError(schedule: string): ScheduleError | undefined {
  if (schedule.includes('TZ'))
    return { message: 'a schedule cannot name a time zone', hint: 'move it to spec.timeZone' };
  if (schedule.startsWith('@')) {
    if (SHORTHANDS.includes(schedule) || EVERY.test(schedule)) return undefined;
    const hint = didYouMean(schedule, SHORTHANDS) ?? `use ${SHORTHANDS.join(', ')} or the like of @every 1h30m`;
    return { message: `${JSON.stringify(schedule)} is not a schedule`, hint };
  }
  const fields = schedule.match(/\P{White_Space}+/gu) ?? [];
  if (fields.length !== UNITS.length) {
    const hint = `write ${UNITS.map(({ name }) => name).join(', ')}`;
    return { message: `a schedule has 5 fields, not ${fields.length}`, hint };
  }
  for (const [index, unit] of UNITS.entries()) {
    for (const range of fields[index]!.split(',').filter(Boolean)) {
      const hint = rangeError(range, unit);
      if (hint) return { message: `the schedule's ${unit.name} cannot be ${JSON.stringify(range)}`, hint };
    }
  }
  return undefined;
}

function rangeError(range: string, unit: Unit): string | undefined {
  const [span = '', step = '1', ...moreSteps] = range.split('/');
  if (moreSteps.length > 0 || !NUMBER.test(step) || Number(step) === 0) return 'put one step of 1 or more after "/"';
  const ends = span.split('-');
  if (ends[0] === '*' || ends[0] === '?') return undefined;
  const values = ends.map((end) => valueOf(end, unit));
  if (values.length > 2 || !values.every((value) => value >= unit.least && value <= unit.most))
    return `use ${unit.least}-${unit.most}${unit.words ? ` or ${unit.words[0]}-${unit.words.at(-1)}` : ''}`;
  return values[0]! > values.at(-1)! ? 'a range cannot wrap around: write two, with a comma between' : undefined;
}

/** An unknown word comes out below the unit's least value. */
function valueOf(text: string, { least, words = [] }: Unit): number {
  return NUMBER.test(text) ? Number(text) : least + words.indexOf(text.toLowerCase());
}
