import { asInputError, InputError, isError } from '../findings/finding.ts';
import type { Manifest } from '../kube/object.ts';
import { NoAnswerError, Unsupported } from '../util/errors.ts';
import type { Dependencies } from '../workspace/dependencies.ts';
import type { RenderedApp } from '../workspace/rendered.ts';
import type { Run } from '../workspace/run.ts';

/** One thing that Argo CD syncs, on one side of the change: an Application, or a keelson app's environment that none names. */
export interface ReviewTarget {
  readonly name: string;
  readonly path: string;
  readonly environment: string | undefined;
  /** What it was found through: the file that defines it, and then each Application or ApplicationSet on the way. */
  readonly lineage: readonly string[];
  readonly plan: Plan;
  /** The step of lineage that failed. The apps below it are unknown on this side, and must not count as removed. */
  readonly hides?: string;
  /** Another app syncs its Application, and so shows what changes in it. */
  readonly hasParent?: boolean;
}

/** How to render a target. The two sides share one plan exactly when the change does not reach it. */
export interface Plan {
  readonly application?: Manifest;
  readonly reach?: Dependencies;
  /** The keelson apps among its sources. */
  readonly apps?: readonly { folder: string; environment: string | undefined }[];
  readonly hasChart?: boolean;
  /** Why it cannot be rendered, where that is known beforehand. */
  readonly error?: RenderError;
  render(run: Run): Promise<RenderedApp>;
}

export type RenderError = InputError | NoAnswerError | Unsupported;

/** Any other error is a bug in keelson, and is thrown again. */
export function asRenderError(thrown: unknown): RenderError {
  const error = asInputError(thrown);
  if (error instanceof InputError || error instanceof NoAnswerError || error instanceof Unsupported) return error;
  throw error;
}

export function failedPlan(error: unknown): Plan {
  const fault = asRenderError(error);
  return { error: fault, render: () => Promise.reject(fault) };
}

export async function tryToRender(plan: Plan, run: Run): Promise<RenderedApp | RenderError> {
  try {
    const desired = await plan.render(run);
    return desired.findings.some(isError) ? new InputError(desired.findings) : desired;
  } catch (error) {
    return asRenderError(error);
  }
}
