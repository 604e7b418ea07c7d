import type { Finding } from '../findings/finding.ts';
import type { Masker } from '../secrets/masker.ts';
import type { FieldPath } from '../util/field-path.ts';
import type { JsonObject } from '../util/json.ts';
import type { Sourced, Span } from '../yaml/sourced.ts';
import { errorIn, type StatementError } from './error.ts';
import type { OutputSize } from './limits.ts';
import type { TemplateTrace } from './trace.ts';

/** Everything that a template can read. */
export interface TemplateContext {
  /** Validated, with defaults filled in. */
  values: Sourced<JsonObject>;
  component: string;
  app: { name: string; namespace: string | undefined; environment: string | undefined };
  /** Called only when the template needs the answer. Undefined if no flag, app file or lock gives it. */
  cluster: { version(): string | undefined; hasApi(api: string): boolean | undefined };
  /** `$live` values that are missing from the lock. Each is null in `values`, and reading one is an error. */
  unknown: readonly { path: FieldPath; finding(): Finding }[];
  /** The `writeOnly` values. What the template computes from them is added to `masker`. */
  secrets: readonly Sourced[];
  masker: Masker;
  /** Shared by the components of one app. */
  outputSize?: OutputSize;
  trace?: TemplateTrace | undefined;
}

const HOW_TO_STATE = {
  name: ["the app's name", 'set name in keelson.yaml: Argo CD gives the top folder of a repository a random one'],
  namespace: ["the app's namespace", 'set namespace in keelson.yaml, or pass --namespace'],
  version: ["the cluster's version", 'set kubeVersion in keelson.yaml, pass --kube-version, or run keelson lock'],
} as const;

export function unknownFact(fact: keyof typeof HOW_TO_STATE, at: Span): StatementError {
  const [what, hint] = HOW_TO_STATE[fact];
  return errorIn(at, 'unknown-fact', `${what} is not known`, hint);
}
