import type { Variables } from '../files/variables.ts';
import { painter, type Paint } from '../report/style.ts';

/** All that a command may touch of the process that runs it. */
export interface Terminal {
  readonly cwd: string;
  readonly variables: Variables;
  readonly stdin: () => Promise<Uint8Array | string>;
  /** Results. */
  readonly out: Stream;
  /** Diagnostics and progress. */
  readonly err: Stream;
}

export interface Stream {
  write(text: string): unknown;
  readonly isTTY?: boolean;
}

export function paintFor(stream: Stream, { variables }: Terminal): Paint {
  const { NO_COLOR, FORCE_COLOR, TERM } = variables;
  if (NO_COLOR) return painter(false);
  return painter(FORCE_COLOR ? FORCE_COLOR !== '0' : stream.isTTY === true && TERM !== 'dumb');
}
