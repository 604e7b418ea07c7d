// What helm and kustomize say on stderr when they succeed. It goes above their output as comments, and so is cached with it.

/**
 * A line of slog, of Go's log with a time or a file, or of klog, or a plain warning. The time is left out.
 * Any other line comes from a wrapper script, or continues a value that the line above quotes.
 */
export const LOG_RECORD =
  /^(?:(?:time=\S+ )?level=(?:INFO|WARN|ERROR) (?:msg=)?|[\d/]{10} [\d:]{8} (?:\w+\.go:\d+: )?|\w+\.go:\d+: |[EW]\d{4} [^\]\n]+\] |(?:# )?(?:Warning|WARNING): )(.+)/gm;
const MARK = '# stderr: ';

/** None of these says that the output is other than meant. */
const NOISE = [
  /\bdeprecated\b|We recommend migrating/,
  // A value has replaced a default of another type. The default is what helm skips, and quotes.
  /skipped value for .*Not a table|Ignoring non-table value|cannot overwrite table with non table/,
  // An empty `global:` is null.
  /skipping globals because/,
];

export function asComments(stderr: string): string {
  const notices = Array.from(stderr.matchAll(LOG_RECORD), ([, text]) => text!.replace(/[\p{Cc}\ufffe\uffff]/gu, ' '));
  return [...new Set(notices)].map((it) => `${MARK}${it}\n`).join('');
}

/** Their secrets are not masked yet. */
export function noticesIn(printed: string): string[] {
  const [comments] = new RegExp(`^(${MARK}.*\n)*`).exec(printed)!;
  const notices = comments.split('\n').slice(0, -1);
  return notices.map((line) => line.slice(MARK.length)).filter((it) => !NOISE.some((noise) => noise.test(it)));
}
