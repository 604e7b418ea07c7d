// The library. Each function loads its code when it is first called.
import { env } from 'node:process';
import type { DiffOptions, DiffResult } from './commands/diff.ts';
import type { RenderOptions } from './commands/render.ts';
import type { SnapshotOptions } from './commands/snapshot.ts';
import type { ValidateOptions, ValidateResult } from './commands/validate.ts';
import type { RenderResult } from './evaluation/render.ts';
import type { Snapshot } from './live/snapshot/file.ts';
import type { AppsReport } from './review/app-report.ts';
import type { ReviewOptions } from './review/review.ts';
import type { InputOptions } from './workspace/options.ts';

export { NoAnswerError } from './util/errors.ts';
export { InputError } from './findings/finding.ts';

export type { AppsReport, DiffOptions, DiffResult, InputOptions, RenderOptions, RenderResult, ReviewOptions };
export type { Snapshot, SnapshotOptions, ValidateOptions, ValidateResult };
export type { Action, Allowance, Change, FieldChange, Risk, RiskDetail } from './diff/change.ts';
export type { Finding, Severity, Skipped } from './findings/finding.ts';
export type { Json, JsonObject } from './util/json.ts';
export type { KubeObject } from './kube/object.ts';
export type { AppReport } from './review/app-report.ts';
export type { ClusterOptions } from './workspace/options.ts';

/** Renders everything, or throws an InputError: the `findings` of a result are only warnings. */
export async function render(options: RenderOptions = {}): Promise<RenderResult> {
  return (await import('./commands/render.ts')).render(withVariables(options));
}

/** The API server's verdict, without a cluster. Invalid input is a result here, not an exception. */
export async function validate(options: ValidateOptions = {}): Promise<ValidateResult> {
  return (await import('./commands/validate.ts')).validate(withVariables(options));
}

/** What a sync would do. Throws an InputError if the input cannot be rendered; an invalid object is `rejected`. */
export async function diff(options: DiffOptions = {}): Promise<DiffResult> {
  return (await import('./commands/diff.ts')).diff(withVariables(options));
}

/** All that a diff of a path needs from its cluster, without secrets. */
export async function snapshot(options: SnapshotOptions = {}): Promise<Snapshot> {
  return (await import('./commands/snapshot.ts')).snapshot(withVariables(options));
}

/** Every app that the working tree changes since it left `base`, judged. */
export async function review(options: ReviewOptions): Promise<AppsReport> {
  return (await import('./review/review.ts')).review(withVariables(options));
}

/** A caller that passes no variables finds helm, kustomize and the kubeconfig as the command does. */
function withVariables<Options extends InputOptions>(options: Options): Options {
  return { ...options, variables: options.variables ?? env };
}
