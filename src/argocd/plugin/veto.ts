/** The plugin's answer is no, although the app rendered. */
export class Veto extends Error {
  override readonly name = 'Veto';
  readonly reasons: readonly string[];

  constructor(reasons: readonly string[]) {
    super(reasons.join('\n'));
    this.reasons = reasons;
  }
}
