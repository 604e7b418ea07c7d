import type { EditorSchemaOptions } from '../../commands/schema.ts';
import { jsonReport } from '../../report/json.ts';
import { examples, perform, type Cli } from '../command.ts';
import { Exit } from '../exit.ts';
import { commandOptions, outputFlag } from '../flags.ts';
import { paintFor, type Terminal } from '../terminal.ts';

interface Flags extends EditorSchemaOptions {
  output: 'text' | 'json';
}

export function addSchema(cli: Cli): void {
  cli.program
    .command('schema')
    .description("refresh an app's keelson.schema.json, so that an editor completes and checks its values")
    .argument('[path]', 'an app, or a folder of apps', '.')
    .option('--check', 'write nothing, and exit 1 if one is out of date')
    .addOption(outputFlag(['text', 'json']))
    .addHelpText('after', examples('keelson schema apps/shop', 'keelson schema --check'))
    .action((path: string, flags: Flags) => perform(cli, Exit.noAnswer, () => run(path, flags, cli.terminal)));
}

async function run(path: string, flags: Flags, terminal: Terminal): Promise<Exit> {
  const { schema } = await import('../../commands/schema.ts');
  const { MODELINE } = await import('../../template/starter.ts');
  const result = await schema({ ...commandOptions(flags, terminal), path });
  const paint = paintFor(terminal.out, terminal);
  const changed = flags.check ? paint('stale', 'red') : paint('written', 'green');
  const lines = result.files.flatMap(({ file, stale, linked }) => [
    `${stale ? changed : 'up to date'} ${paint(file)}\n`,
    ...(linked ? [] : [`  ${paint('help:', 'blue')} an editor finds it once the app file starts with: ${MODELINE}\n`]),
  ]);
  terminal.out.write(flags.output === 'json' ? jsonReport(result) : lines.join(''));
  return flags.check && result.files.some(({ stale }) => stale) ? Exit.no : Exit.ok;
}
