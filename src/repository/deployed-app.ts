import { sourcesOf } from '../argocd/sources/spec.ts';
import { asInputError, InputError, isError } from '../findings/finding.ts';
import type { KubeObject, Manifest } from '../kube/object.ts';
import { NoAnswerError, Unsupported } from '../util/errors.ts';
import type { JsonObject } from '../util/json.ts';
import type { Dependencies } from '../workspace/dependencies.ts';
import type { RenderedApp } from '../workspace/rendered.ts';
import type { Run } from '../workspace/run.ts';

/** One Argo CD. What belongs to none in particular is in an inferred instance without a name. */
export interface Instance {
  readonly name: string | undefined;
  /** The repository file declares it. Otherwise it is inferred, and so is its name. */
  readonly isDeclared: boolean;
  /** The keys of its argocd-cm. They are complete only once its apps are known. */
  settings: Readonly<Record<string, string>>;
  readonly kubeVersion?: string | undefined;
  readonly apiVersions?: readonly string[] | undefined;
  readonly context?: string | undefined;
  /** Its cluster Secrets, if they are known. */
  readonly clusters?: readonly KubeObject[] | undefined;
}

/** One thing that is deployed: an Application, a root, or a keelson app's environment that no Application names. */
export interface DeployedApp {
  readonly instance: Instance;
  readonly name: string;
  readonly path: string;
  readonly environment: string | undefined;
  /** The file that defines it. */
  readonly definedIn: string;
  /** What it was found through: a file, and then the name of each app or ApplicationSet on the way. */
  readonly lineage: readonly string[];
  readonly parent?: DeployedApp | undefined;
  /** The other places that have the very same Application, as the folders of two clusters may. */
  readonly copies?: readonly Pick<DeployedApp, 'definedIn' | 'lineage' | 'parent'>[];
  /** The ApplicationSet that makes it. */
  readonly generatedBy?: KubeObject;
  /** The files from which a generator took its parameters. */
  readonly generatedFrom?: readonly string[];
  /** Its source and destination are in `plan.application`. */
  readonly plan: Plan;
  /** It is applied by hand. Its `plan.application` is made up, to hold its source. */
  readonly isRoot?: boolean;
  /** What keelson guessed to find it, such as a values file or a cluster. Such an app fails nothing. */
  readonly guess?: string | undefined;
  /** Set where it only stands for apps that could not be found: the step of their lineage that failed. */
  readonly placeholderFor?: string;
  /** With `placeholderFor`: the ApplicationSet that could not be expanded. */
  readonly applicationSet?: KubeObject | undefined;
  /** With `placeholderFor`: those apps can read no file beyond its plan's. */
  readonly hasKnownInputs?: boolean;
  /** The render that was made to find its children. The command's own masker knows its secrets. */
  readonly rendered?: RenderedApp | RenderError | undefined;
}

/** How to render an app. Two revisions share one plan exactly when their difference does not reach it. */
export interface Plan {
  /** Where planning failed: the dependencies without a hydrator's, and those that its folders only lead to. */
  readonly named?: Dependencies;
  readonly application?: Manifest;
  readonly dependencies?: Dependencies;
  /** The keelson apps among its sources. */
  readonly apps?: readonly { folder: string; environment: string | undefined }[];
  readonly hasChart?: boolean;
  /** Whether it depends on this file only because it cannot be ruled out. */
  readonly isIdle?: ((file: string) => Promise<boolean>) | undefined;
  /** Why it cannot be rendered, where that is known beforehand. */
  readonly error?: RenderError;
  render(run: Run): Promise<RenderedApp>;
}

export function sourcesIn({ plan }: DeployedApp): JsonObject[] {
  return plan.application ? sourcesOf(plan.application.value) : [];
}

/** It has a chart or a keelson app, which may compute any name. */
export function isTemplated({ plan }: DeployedApp): boolean {
  return plan.hasChart === true || Boolean(plan.apps?.length);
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

/** Why an app does not render, for another app's report. Most findings may quote a secret, so they give only their place. */
export function causeOf(error: RenderError): string {
  if (!(error instanceof InputError)) return error.message;
  const { rule, file, message } = error.findings.find(isError)!;
  return rule === 'path' ? message : `error[${rule}] in ${file}`;
}
