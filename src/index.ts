// The library. Each function loads its code when it is first called.
import { env } from 'node:process';
import type { Snapshot } from './cluster/snapshot.ts';
import type { AppsReport } from './pipeline/app-report.ts';
import type { DiffOptions, DiffResult } from './pipeline/diff.ts';
import type { InputOptions } from './pipeline/options.ts';
import type { RenderOptions, RenderResult } from './pipeline/render.ts';
import type { SnapshotOptions } from './pipeline/snapshot/snapshot.ts';
import type { ValidateOptions, ValidateResult } from './pipeline/validate.ts';
import type { ReviewOptions } from './review/review.ts';

export { NoAnswerError } from './files/errors.ts';
export { InputError } from './manifest/finding.ts';

export type { AppsReport, DiffOptions, DiffResult, InputOptions, RenderOptions, RenderResult, ReviewOptions };
export type { Snapshot, SnapshotOptions, ValidateOptions, ValidateResult };
export type { Action, Allowance, Change, FieldChange, Risk, RiskDetail } from './diff/change.ts';
export type { Finding, Severity, Skipped } from './manifest/finding.ts';
export type { Json, JsonObject } from './manifest/json.ts';
export type { KubeObject } from './manifest/object.ts';
export type { AppReport } from './pipeline/app-report.ts';
export type { ClusterOptions } from './pipeline/options.ts';

/** Renders everything, or throws an InputError: the `findings` of a result are only warnings. */
export async function render(options: RenderOptions = {}): Promise<RenderResult> {
  return (await import('./pipeline/render.ts')).render(withVariables(options));
}

/** The API server's verdict, without a cluster. Invalid input is a result here, not an exception. */
export async function validate(options: ValidateOptions = {}): Promise<ValidateResult> {
  return (await import('./pipeline/validate.ts')).validate(withVariables(options));
}

/** What a sync would do. Throws an InputError if the input cannot be rendered; an invalid object is `rejected`. */
export async function diff(options: DiffOptions = {}): Promise<DiffResult> {
  return (await import('./pipeline/diff.ts')).diff(withVariables(options));
}

/** All that a diff of a path needs from its cluster, without secrets. */
export async function snapshot(options: SnapshotOptions = {}): Promise<Snapshot> {
  return (await import('./pipeline/snapshot/snapshot.ts')).snapshot(withVariables(options));
}

/** Every app that the working tree changes since it left `base`, judged. */
export async function review(options: ReviewOptions): Promise<AppsReport> {
  return (await import('./review/review.ts')).review(withVariables(options));
}

/** A caller that passes no variables finds helm, kustomize and the kubeconfig as the command does. */
function withVariables<Options extends InputOptions>(options: Options): Options {
  return { ...options, variables: options.variables ?? env };
}
