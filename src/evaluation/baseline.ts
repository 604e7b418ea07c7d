import { isError, type Finding, type ObjectRef } from '../findings/finding.ts';
import { refKey } from '../kube/reference.ts';

/** What was already wrong before a change. The base is evaluated only once a question needs it. */
export class Baseline {
  /** The base's render stands in for live state. */
  readonly #isLiveState: boolean;
  readonly #evaluateBase: () => Promise<readonly Finding[]>;
  #index: Promise<{ findings: Set<string>; invalid: Set<string> }> | undefined;

  constructor(evaluateBase: () => Promise<readonly Finding[]>, isLiveState: boolean) {
    this.#evaluateBase = evaluateBase;
    this.#isLiveState = isLiveState;
  }

  /** The finding as a review reports it: a warning that the base had is dropped, and such an error becomes a warning. */
  async filter(finding: Finding): Promise<Finding | undefined> {
    if (!(await this.#load()).findings.has(keyOf(finding))) return finding;
    if (!isError(finding)) return undefined;
    return { ...finding, severity: 'warning', inBase: true, message: `${finding.message} (already so on the base)` };
  }

  /** Whether the object only seems to be live: it was invalid on the base, so the server never stored it. */
  async wasNeverStored(ref: ObjectRef): Promise<boolean> {
    return this.#isLiveState && (await this.#load()).invalid.has(refKey(ref));
  }

  #load(): Promise<{ findings: Set<string>; invalid: Set<string> }> {
    return (this.#index ??= this.#evaluateBase().then((findings) => ({
      findings: new Set(findings.map(keyOf)),
      invalid: new Set(findings.filter(isError).flatMap(({ ref }) => (ref ? refKey(ref) : []))),
    })));
  }
}

/** A finding stays the same one when lines or list items before it move. */
function keyOf({ rule, ref, field, message }: Finding): string {
  return [rule, ref && refKey(ref), field?.replace(/\[\d+\]/g, ''), message.replace(/\bline \d+/g, '')].join('\n');
}

export async function applyBaseline(findings: readonly Finding[], baseline: Baseline | undefined): Promise<Finding[]> {
  const filtered = await Promise.all(findings.map(async (finding) => (baseline ? baseline.filter(finding) : finding)));
  return filtered.filter((finding) => finding !== undefined);
}
