// The library. Each function loads its code when it is first called.
import { env } from 'node:process';
import type { AppsList, ListedApp } from './commands/apps/list.ts';
import type { AppsRender } from './commands/apps/render.ts';
import type { AppsOptions } from './commands/apps/select.ts';
import type { AppsValidation } from './commands/apps/validate.ts';
import type { DiffOptions } from './commands/diff.ts';
import type { FunctionName } from './commands/options.ts';
import type { RenderOptions } from './commands/render.ts';
import type { EditorSchemaOptions, EditorSchemaResult } from './commands/schema.ts';
import type { SnapshotOptions } from './commands/snapshot.ts';
import type { StatusOptions } from './commands/status.ts';
import type { TestOptions } from './commands/test.ts';
import type { ValidateOptions } from './commands/validate.ts';
import type { WhyOptions } from './commands/why.ts';
import type { RenderResult } from './evaluation/render.ts';
import type { DiffResult } from './evaluation/sync.ts';
import type { ValidateResult } from './evaluation/validate.ts';
import type { Snapshot } from './live/snapshot/file.ts';
import type { LockOptions, LockResult } from './lock/lock.ts';
import type { AppsReport } from './review/app-report.ts';
import type { ReviewOptions } from './review/review.ts';
import type { ObjectStatus, StatusResult } from './status/status.ts';
import type { VendoredCopy, VendorOptions, VendorResult } from './vendor/vendor.ts';
import type { CaseResult, TestResult } from './testing/runner.ts';
import type { WhyResult, WhyStep } from './why/why.ts';
import type { InputOptions } from './workspace/options.ts';

export { NoAnswerError, type ErrorCode } from './util/errors.ts';
export { InputError } from './findings/finding.ts';

export type { AppsReport, DiffOptions, DiffResult, InputOptions, RenderOptions, RenderResult, ReviewOptions };
export type { AppsList, AppsOptions, AppsRender, AppsValidation, ListedApp };
export type { Snapshot, SnapshotOptions, ValidateOptions, ValidateResult };
export type { LockOptions, LockResult, ObjectStatus, StatusOptions, StatusResult };
export type { VendoredCopy, VendorOptions, VendorResult };
export type {
  CaseResult,
  EditorSchemaOptions,
  EditorSchemaResult,
  TestOptions,
  TestResult,
  WhyOptions,
  WhyResult,
  WhyStep,
};
export type { Action, Allowance, Change, FieldChange, Risk, RiskDetail } from './diff/change.ts';
export type { Finding, Severity, Skipped } from './findings/finding.ts';
export type { Json, JsonObject } from './util/json.ts';
export type { KubeObject } from './kube/object.ts';
export type { AppReport } from './review/app-report.ts';
export type { ClusterOptions } from './workspace/options.ts';

/** Renders everything, or throws an InputError: the `findings` of a result are only warnings. */
export async function render(options: RenderOptions = {}): Promise<RenderResult> {
  return (await import('./commands/render.ts')).render(await prepare('render', options));
}

/** The API server's verdict, without a cluster. Invalid input is a result here, not an exception. */
export async function validate(options: ValidateOptions = {}): Promise<ValidateResult> {
  return (await import('./commands/validate.ts')).validate(await prepare('validate', options));
}

/** Runs the tests of templates and apps. A case that fails, or a test file that is wrong, is a result. */
export async function test(options: TestOptions = {}): Promise<TestResult> {
  return (await import('./commands/test.ts')).test(await prepare('test', options));
}

/** The lines that gave a field its value. Throws an InputError if the input cannot be rendered. */
export async function why(options: WhyOptions): Promise<WhyResult> {
  return (await import('./commands/why.ts')).why(await prepare('why', options));
}

/** Refreshes the `keelson.schema.json` of apps, for editors. With `check`, only reports what is stale. */
export async function schema(options: EditorSchemaOptions = {}): Promise<EditorSchemaResult> {
  return (await import('./commands/schema.ts')).schema(await prepare('schema', options));
}

/** What a sync would do. Throws an InputError if the input cannot be rendered; an invalid object is `rejected`. */
export async function diff(options: DiffOptions = {}): Promise<DiffResult> {
  return (await import('./commands/diff.ts')).diff(await prepare('diff', options));
}

/** All that a diff of a path needs from its cluster, without secrets. */
export async function snapshot(options: SnapshotOptions = {}): Promise<Snapshot> {
  return (await import('./commands/snapshot.ts')).snapshot(await prepare('snapshot', options));
}

/** Records the cluster facts that apps use in their `keelson.lock`. With `check`, only reports what is stale. */
export async function lock(options: LockOptions = {}): Promise<LockResult> {
  return (await import('./commands/lock.ts')).lock(await prepare('lock', options));
}

/** Copies the published templates and charts that apps name into `vendor/keelson`. With `check`, only reports. */
export async function vendor(options: VendorOptions = {}): Promise<VendorResult> {
  return (await import('./commands/vendor.ts')).vendor(await prepare('vendor', options));
}

/** Whether each rendered object is ready in the cluster. Throws an InputError if the input cannot be rendered. */
export async function status(options: StatusOptions = {}): Promise<StatusResult> {
  return (await import('./commands/status.ts')).status(await prepare('status', options));
}

/** Validates and diffs every app that the working tree has changed since it branched from `base`. */
export async function review(options: ReviewOptions): Promise<AppsReport> {
  return (await import('./review/review.ts')).review({ cache: true, ...(await prepare('review', options)) });
}

/** The tree of what the repository deploys. */
export async function listApps(options: AppsOptions = {}): Promise<AppsList> {
  return (await import('./commands/apps/list.ts')).listApps({ cache: true, ...(await prepare('listApps', options)) });
}

/** Renders and validates what the repository deploys. An app that is invalid, or has no answer, is a result. */
export async function validateApps(options: AppsOptions = {}): Promise<AppsValidation> {
  return (await import('./commands/apps/validate.ts')).validateApps({
    cache: true,
    ...(await prepare('validateApps', options)),
  });
}

/** The manifests of what the repository deploys. Throws unless every app that is asked for renders. */
export async function renderApps(options: AppsOptions = {}): Promise<AppsRender> {
  return (await import('./commands/apps/render.ts')).renderApps(await prepare('renderApps', options));
}

/** A caller that passes no variables finds helm, kustomize and the kubeconfig as the command does. */
async function prepare<Options extends InputOptions>(name: FunctionName, options: Options): Promise<Options> {
  return { variables: env, ...(await import('./commands/options.ts')).checkOptions(name, options) };
}
