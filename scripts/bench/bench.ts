// What the benchmark's rows are made of.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { startApiServer, type ApiServer } from '../lib/api-server.ts';
import { medianTimes, peakMemory, type Command } from './measure.ts';

/** One line of the table: an amount of keelson's, beside a peer's or a limit. */
export interface Figure {
  work: string;
  amount: number;
  against: string;
  reference: number;
  unit: 'ms' | 'MB';
  /** The highest ratio of the two that meets the target, if there is one. */
  target?: number | undefined;
}

export interface Row {
  name: string;
  /** Throws if the outputs are not what they should be. */
  measure: (bench: Bench) => Promise<Figure[]>;
}

export interface Peer {
  name: string;
  command: Command;
  target?: number | undefined;
}

/** The least that any Node program takes. */
export const IDLE_NODE: Peer = {
  name: '`node -e 0`',
  command: { program: process.execPath, args: ['-e', '0'], cwd: '.' },
};

export type Files = Readonly<Record<string, string>>;

export function writeFiles(folder: string, files: Files): void {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
}

/** Ten times the work may cost this many times as much. */
const SCALING_TARGET = 12;

export class Bench {
  readonly #root: string;
  readonly #runs: number;
  #server: ApiServer | undefined;

  constructor(root: string, runs: number) {
    this.#root = root;
    this.#runs = runs;
  }

  /** Makes a workload's folder anew, and gives its path. */
  folder(name: string, files: Files): string {
    const folder = join(this.#root, name);
    rmSync(folder, { recursive: true, force: true });
    writeFiles(folder, files);
    return folder;
  }

  /** Started by the first row that needs it. */
  async server(): Promise<ApiServer> {
    return (this.#server ??= await startApiServer());
  }

  async stop(): Promise<void> {
    await this.#server?.stop();
  }

  async race(work: string, ours: Command, { name, command, target }: Peer): Promise<Figure> {
    const [amount, reference] = await medianTimes([ours, command], this.#runs);
    return { work, amount: amount!, against: name, reference: reference!, unit: 'ms', target };
  }

  async within(work: string, ours: Command, limitMs: number): Promise<Figure> {
    const [amount] = await medianTimes([ours], this.#runs);
    return { work, amount: amount!, against: 'the limit', reference: limitMs, unit: 'ms', target: 1 };
  }

  /** The time and the memory of some work, against those of a tenth of it. */
  async scaling(work: string, whole: Command, tenth: Command): Promise<Figure[]> {
    const time = await this.race(work, whole, { name: 'a tenth of the work', command: tenth, target: SCALING_TARGET });
    const [amount, reference] = [await peakMemory(whole), await peakMemory(tenth)];
    return [time, { ...time, work: `${work}: peak memory`, amount, reference, unit: 'MB' }];
  }
}

export function count(amount: number): string {
  return amount.toLocaleString('en-US');
}
