import type { ValuesSchema } from '../../app/values-schema.ts';
import { InputError, type Finding } from '../../manifest/finding.ts';

/** A template cannot be used. If its schema is sound, values can still be checked in the same run. */
export class TemplateError extends InputError {
  readonly values: ValuesSchema | undefined;

  constructor(findings: readonly Finding[], values: ValuesSchema | undefined) {
    super(findings);
    this.values = values;
  }
}
