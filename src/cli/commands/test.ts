import type { TestOptions } from '../../commands/test.ts';
import { jsonReport } from '../../report/json.ts';
import { examples, perform, type Cli } from '../command.ts';
import { Exit, failsStrictly } from '../exit.ts';
import { commandOptions, outputFlag, repeatable, rulesFlag, schemaLocationFlag, strictFlag } from '../flags.ts';
import { paintFor, type Terminal } from '../terminal.ts';

interface Flags extends TestOptions {
  output: 'text' | 'json' | 'junit';
  strict?: boolean;
}

export function addTest(cli: Cli): void {
  cli.program
    .command('test')
    .description('run the tests/*.test.yaml of templates and apps')
    .argument('[path]', 'a template, an app, a folder of them, or one test file', '.')
    .option('--update', 'save snapshots instead of comparing with them')
    .option('--coverage', "list the templates' branches that no case takes")
    .option('-e, --env <name>', "run an app's cases only in this environment")
    .option('--kube-version <version>', 'the Kubernetes version, for cases that state none')
    .option('--crds <path>', 'a file or folder of CRDs, used as schemas; may repeat', repeatable)
    .addOption(schemaLocationFlag())
    .addOption(outputFlag(['text', 'json', 'junit']))
    .addOption(rulesFlag())
    .addOption(strictFlag())
    .addHelpText('after', examples('keelson test templates/web --coverage', 'keelson test -o junit > tests.xml'))
    .action((path: string, flags: Flags) => perform(cli, Exit.noAnswer, () => run(path, flags, cli.terminal)));
}

async function run(path: string, flags: Flags, terminal: Terminal): Promise<Exit> {
  const { test } = await import('../../commands/test.ts');
  const { testJson, testJunit, testText } = await import('../../report/test-results.ts');
  const result = await test({ ...commandOptions(flags, terminal), path });
  const { out } = terminal;
  if (flags.output === 'text') out.write(testText(result, paintFor(out, terminal)));
  else out.write(flags.output === 'json' ? jsonReport(testJson(result)) : testJunit(result));
  const verdict = { findings: result.cases.flatMap((it) => it.findings), skipped: result.skipped };
  return result.passed && !failsStrictly(verdict, flags) ? Exit.ok : Exit.no;
}
