// Upstream: validateCronJobSpec and validateTimeZone.
import { didYouMean } from '../../util/suggest.ts';
import { atLeast, required } from './checks.ts';
import { scheduleError } from './cron-schedule.ts';
import { fields, on, rule, type Rule } from './rule.ts';

const CRON_JOB = 'batch.v1.CronJobSpec';
const ZONE_FORM = /^[A-Z][-+\w]*(\/[A-Z][-+\w]*)*$/;
/** JavaScript knows more abbreviations, such as PST, than the IANA database that the server reads. */
const THREE_LETTER_ZONES = 'CET EET EST GMT HST MET MST PRC ROC ROK UCT UTC WET'.split(' ');

/** JavaScript also keeps the names that the IANA database has dropped. */
const DROPPED_ZONES = /^(SystemV\/|US\/Pacific-New$|Canada\/East-Saskatchewan$)/;

function isTimeZone(name: string): boolean {
  if (name.length === 3) return THREE_LETTER_ZONES.includes(name);
  if (!ZONE_FORM.test(name) || DROPPED_ZONES.test(name)) return false;
  try {
    const known = new Intl.DateTimeFormat('en', { timeZone: name }).resolvedOptions().timeZone;
    // JavaScript ignores case, and the server does not. An alias resolves to another name altogether.
    return known === name || known.toLowerCase() !== name.toLowerCase();
  } catch {
    return false;
  }
}

export const CRON_JOB_RULES: Rule[] = [
  rule('cron-schedule', [
    on(CRON_JOB, required('schedule')),
    on(`${CRON_JOB} schedule`, (schedule) => {
      const error = scheduleError(schedule.text);
      return error && schedule.problem(error.message, error.hint);
    }),
  ]),
  rule('time-zone', [
    on(
      `${CRON_JOB} timeZone`,
      (zone) =>
        !isTimeZone(zone.text) &&
        zone.problem(
          `${JSON.stringify(zone.text)} is not a time zone`,
          didYouMean(zone.text, ['UTC', ...Intl.supportedValuesOf('timeZone')]) ?? 'use a name such as Europe/Paris',
        ),
    ),
  ]),
  rule('cron-count', [
    on(
      fields(CRON_JOB, ['startingDeadlineSeconds', 'successfulJobsHistoryLimit', 'failedJobsHistoryLimit']),
      atLeast(0),
    ),
  ]),
];
