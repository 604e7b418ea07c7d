import { env } from 'node:process';
import { diff as runDiff } from './pipeline/diff.ts';
import type { InputOptions } from './pipeline/options.ts';
import { render as runRender } from './pipeline/render.ts';
import { validate as runValidate } from './pipeline/validate.ts';

export type { DiffOptions, DiffResult } from './pipeline/diff.ts';
export type { RenderOptions, RenderResult } from './pipeline/render.ts';
export type { ValidateOptions, ValidateResult } from './pipeline/validate.ts';

export { NoAnswerError } from './files/errors.ts';
export { InputError } from './manifest/finding.ts';

export type { Action, Allowance, Change, FieldChange, Risk, RiskDetail } from './diff/change.ts';
export type { Finding, Severity, Skipped } from './manifest/finding.ts';
export type { Json, JsonObject } from './manifest/json.ts';
export type { KubeObject } from './manifest/object.ts';
export type { ClusterOptions, InputOptions } from './pipeline/options.ts';

/** What a sync would do. */
export const diff: typeof runDiff = (options = {}) => runDiff(withPath(options));
/** Renders everything, or throws an InputError: the `findings` of a result are only warnings. */
export const render: typeof runRender = (options = {}) => runRender(withPath(options));
/** The API server's verdict, without a cluster. Invalid input is a result here, not an exception. */
export const validate: typeof runValidate = (options = {}) => runValidate(withPath(options));

/** A caller that passes no variables still finds helm and kustomize. */
function withPath<Options extends InputOptions>(options: Options): Options {
  return { ...options, variables: options.variables ?? { PATH: env.PATH } };
}
