export { diff, type DiffOptions, type DiffResult } from './pipeline/diff.ts';
export { render, type RenderOptions, type RenderResult } from './pipeline/render.ts';
export { validate, type ValidateOptions, type ValidateResult } from './pipeline/validate.ts';

export { NoAnswerError } from './files/errors.ts';
export { InputError } from './manifest/finding.ts';

export type { Action, Allowance, Change, FieldChange, Risk, RiskDetail } from './diff/change.ts';
export type { Finding, Severity, Skipped } from './manifest/finding.ts';
export type { Json, JsonObject } from './manifest/json.ts';
export type { KubeObject } from './manifest/object.ts';
export type { ClusterOptions, InputOptions } from './pipeline/options.ts';
