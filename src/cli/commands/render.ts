import type { RenderOptions } from '../../commands/render.ts';
import type { KubeObject } from '../../kube/object.ts';
import { findingsText, skippedText } from '../../report/findings-text.ts';
import { count } from '../../report/style.ts';
import type { OutputDirOptions } from '../../workspace/output-dir/output-dir.ts';
import { examples, perform, type Cli } from '../command.ts';
import { Exit, failsStrictly } from '../exit.ts';
import { outputFlag, pathArgument, commandOptions, rulesFlag, strictFlag, withInputFlags } from '../flags.ts';
import { paintFor, type Terminal } from '../terminal.ts';

interface Flags extends RenderOptions {
  output: 'yaml' | 'json';
  outputDir?: string;
  strict?: boolean;
}

export function addRender(cli: Cli): void {
  withInputFlags(cli.program.command('render'))
    .description('validate an app, then print its manifests')
    .addArgument(pathArgument())
    .addOption(outputFlag(['yaml', 'json']))
    .option('--output-dir <folder>', 'write a file for each object there, and remove those of an earlier render')
    .option('--no-validate', 'print the manifests without checking them')
    .addOption(rulesFlag())
    .addOption(strictFlag())
    .addHelpText(
      'after',
      examples(
        'keelson render apps/storage --env east',
        'keelson render --set web.replicas=3 | kubectl apply -f -',
        'keelson render apps/storage --env east --output-dir rendered/east/storage',
      ),
    )
    .action((path: string, flags: Flags) => perform(cli, Exit.no, () => run(path, flags, cli.terminal)));
}

async function run(path: string, flags: Flags, terminal: Terminal): Promise<Exit> {
  const { render } = await import('../../commands/render.ts');
  const result = await render({ ...commandOptions(flags, terminal), path });
  const paint = paintFor(terminal.err, terminal);
  terminal.err.write(findingsText(result.findings, paint) + skippedText(result.skipped, paint));
  if (failsStrictly(result, flags)) return Exit.no;
  if (flags.outputDir !== undefined) {
    await save(result.objects, { cwd: terminal.cwd, path, outputDir: flags.outputDir, output: flags.output }, terminal);
  } else if (flags.output === 'yaml') {
    terminal.out.write(result.yaml);
  } else {
    const { writeJson } = await import('../../yaml/json-text.ts');
    terminal.out.write(`${writeJson({ apiVersion: 'v1', kind: 'List', items: result.objects }, 2)}\n`);
  }
  return Exit.ok;
}

async function save(objects: readonly KubeObject[], options: OutputDirOptions, terminal: Terminal): Promise<void> {
  const { prepareOutputDir } = await import('../../workspace/output-dir/output-dir.ts');
  const { uninterrupted } = await import('../uninterrupted.ts');
  const { removals, unchanged } = await uninterrupted(await prepareOutputDir(objects, options));
  const written = count(objects.length - unchanged, 'file');
  terminal.err.write(`Render: ${written} written, ${removals.length} removed, ${unchanged} unchanged.\n`);
}
