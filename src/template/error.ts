import { InputError, type Finding } from '../findings/finding.ts';
import type { ValuesSchema } from './values/schema.ts';

/** A template cannot be used. If its schema is sound, values can still be checked in the same run. */
export class TemplateError extends InputError {
  readonly values: ValuesSchema | undefined;

  constructor(findings: readonly Finding[], values: ValuesSchema | undefined) {
    super(findings);
    this.values = values;
  }
}
