import { evaluate } from '../evaluation/evaluate.ts';
import { InputError, isError } from '../findings/finding.ts';
import { NoAnswerError } from '../util/errors.ts';
import { planNewApp, type InitOptions } from '../workspace/new-app.ts';
import { Run } from '../workspace/run.ts';

/** Writes a new app, if it renders and passes validation. Returns the paths that it wrote. */
export function init(options: InitOptions): Promise<string[]> {
  return Run.start({ cwd: options.cwd }, async (run) => {
    const { rendered, hasExample, write } = await planNewApp(options, run);
    const errors = (await evaluate([rendered], run)).findings.filter(isError);
    if (errors.length === 0) return write();
    if (hasExample || options.template === undefined) throw new InputError(errors);
    const hint = 'add values that render to its values schema, as the first entry of examples';
    throw new NoAnswerError(`${options.template} has no example, and needs one: ${errors[0]!.message}`, hint);
  });
}
