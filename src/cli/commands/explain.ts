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
      perform(cli, Exit.noAnswer, async () => {
        const { terminal } = cli;
        terminal.out.write(await (template === undefined ? list(flags, terminal) : one(template, flags, terminal)));
        return Exit.ok;
      }),
    );
}

async function list({ output }: Flags, terminal: Terminal): Promise<string> {
  const { listTemplates } = await import('../../commands/explain.ts');
  const { templatesMarkdown, templatesText } = await import('../../report/explain.ts');
  const templates = await listTemplates();
  if (output === 'json') return jsonReport({ templates });
  return output === 'markdown'
    ? templatesMarkdown(templates)
    : templatesText(templates, paintFor(terminal.out, terminal));
}

async function one(template: string, { output }: Flags, terminal: Terminal): Promise<string> {
  const { explain } = await import('../../commands/explain.ts');
  const { explanationText, valuesMarkdown } = await import('../../report/explain.ts');
  const explanation = await explain(template, { cwd: terminal.cwd });
  if (output === 'json') return jsonReport(explanation);
  if (output === 'markdown') return valuesMarkdown(explanation.values);
  return explanationText(explanation, paintFor(terminal.out, terminal));
}
