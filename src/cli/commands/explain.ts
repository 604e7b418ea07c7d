import { jsonReport } from '../../report/json.ts';
import { examples, perform, type Cli } from '../command.ts';
import { Exit } from '../exit.ts';
import { outputFlag } from '../flags.ts';
import { paintFor, type Terminal } from '../terminal.ts';

interface Flags {
  output: 'text' | 'json' | 'markdown';
}

export function addExplain(cli: Cli): void {
  cli.program
    .command('explain')
    .description("list the built-in templates, or one template's values")
    .argument('[template]', 'a built-in template, or a folder such as ./templates/web')
    .addOption(outputFlag(['text', 'json', 'markdown']))
    .addHelpText('after', examples('keelson explain route', 'keelson explain ./templates/web -o markdown'))
    .action((template: string | undefined, flags: Flags) =>
      perform(cli, Exit.noAnswer, () => run(template, flags, cli.terminal)),
    );
}

async function run(template: string | undefined, { output }: Flags, terminal: Terminal): Promise<Exit> {
  const { explain, listTemplates } = await import('../../commands/explain.ts');
  const { explanationText, templatesMarkdown, templatesText, valuesMarkdown } = await import('../../report/explain.ts');
  const { out, cwd } = terminal;
  const paint = paintFor(out, terminal);
  if (template === undefined) {
    const templates = await listTemplates();
    if (output === 'json') out.write(jsonReport({ templates }));
    else out.write(output === 'markdown' ? templatesMarkdown(templates) : templatesText(templates, paint));
  } else {
    const explanation = await explain(template, { cwd });
    if (output === 'json') out.write(jsonReport(explanation));
    else out.write(output === 'markdown' ? valuesMarkdown(explanation.values) : explanationText(explanation, paint));
  }
  return Exit.ok;
}
