import { availableParallelism } from 'node:os';
import type { RenderedApp } from '../workspace/rendered.ts';
import type { Run } from '../workspace/run.ts';
import { tryToRender, type Plan, type RenderError } from './deployed-app.ts';
import type { Revision } from './revision.ts';

/** Renders each plan once, for all instances and both revisions, and as many at a time as there are cores. */
export class Renders {
  readonly #run: Run;
  readonly #results = new Map<Plan, Promise<RenderedApp | RenderError>>();
  readonly #waiting: (() => void)[] = [];
  #idle = availableParallelism();

  constructor(run: Run) {
    this.#run = run;
  }

  of(plan: Plan, { templates }: Revision): Promise<RenderedApp | RenderError> {
    if (!this.#results.has(plan)) this.#results.set(plan, this.#inTurn(plan, this.#run.fork({ templates })));
    return this.#results.get(plan)!;
  }

  /** Takes a render that was made elsewhere. */
  remember(plan: Plan, result: RenderedApp | RenderError): void {
    this.#results.set(plan, Promise.resolve(result));
  }

  async #inTurn(plan: Plan, run: Run): Promise<RenderedApp | RenderError> {
    if (this.#idle-- <= 0) await new Promise<void>((resolve) => this.#waiting.push(resolve));
    try {
      return await tryToRender(plan, run);
    } finally {
      this.#idle++;
      this.#waiting.shift()?.();
    }
  }
}
