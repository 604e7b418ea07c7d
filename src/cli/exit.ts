import type { Verdict } from '../evaluation/evaluate.ts';

export const Exit = {
  ok: 0,
  /** Invalid input, differences, a stale lock, objects that are not ready. */
  no: 1,
  noAnswer: 2,
  /** The server would reject the sync, or it carries a blocking risk. */
  blocked: 3,
} as const;

export type Exit = (typeof Exit)[keyof typeof Exit];

/** With `--strict`, any finding fails a command, and so does anything that was skipped. */
export function failsStrictly({ findings, skipped }: Verdict, { strict }: { strict?: boolean }): boolean {
  return strict === true && findings.length + skipped.length > 0;
}
