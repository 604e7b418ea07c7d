import type { Problem } from '../findings/finding.ts';

/** What a check says of one object. */
export interface Verdict {
  problems: Problem[];
  /** A reason for each part that could not be checked. */
  unchecked: string[];
}
