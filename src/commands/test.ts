import { Runner, type RunnerOptions, type TestResult } from '../testing/runner.ts';
import { findSuites } from '../testing/suites.ts';
import { NoAnswerError } from '../util/errors.ts';
import type { InputOptions, SchemaOptions } from '../workspace/options.ts';
import { Run } from '../workspace/run.ts';
import { openRepositoryFile } from './validate.ts';

export interface TestOptions extends InputOptions, SchemaOptions, RunnerOptions {
  /** A template, an app, a folder of them, or one test file. By default the working folder. */
  path?: string | undefined;
}

export function test(options: TestOptions = {}): Promise<TestResult> {
  // A case states its own values and cluster.
  const { cwd, kubeVersion, crds, schemaLocation, rules, variables, signal } = options;
  const shared = { cwd, kubeVersion, crds, schemaLocation, rules, variables, signal };
  return Run.start(shared, async (run) => {
    const { suites, skipped } = findSuites(options.path ?? '.', run.paths);
    await openRepositoryFile(undefined, run);
    const runner = new Runner(options, run);
    for (const suite of suites) await runner.runSuite(suite);
    if (options.env !== undefined && !runner.hasRunIn(options.env))
      throw new NoAnswerError(`no case runs in an environment ${options.env}`);
    const result = runner.finish();
    return { ...result, skipped: [...skipped, ...result.skipped] };
  });
}
