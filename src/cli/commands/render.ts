import type { RenderOptions } from '../../commands/render.ts';
import type { KubeObject } from '../../kube/object.ts';
import { findingsText, skippedText } from '../../report/findings-text.ts';
import { count } from '../../report/style.ts';
import { INDEX } from '../../workspace/output-dir/index-file.ts';
import type { OutputPlan } from '../../workspace/output-dir/output-dir.ts';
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
  const { outputDir, output } = flags;
  if (outputDir === undefined) {
    terminal.out.write(output === 'yaml' ? result.yaml : await listJson(result.objects));
  } else {
    const { prepareOutputDir } = await import('../../workspace/output-dir/output-dir.ts');
    await save(await prepareOutputDir(result.objects, { cwd: terminal.cwd, path, outputDir, output }), terminal);
  }
  return Exit.ok;
}

export async function listJson(items: KubeObject[]): Promise<string> {
  const { writeJson } = await import('../../yaml/json-text.ts');
  return `${writeJson({ apiVersion: 'v1', kind: 'List', items }, 2)}\n`;
}

/** Writes the files, and says how many hold objects. */
export async function save(write: () => OutputPlan, terminal: Terminal): Promise<void> {
  const { uninterrupted } = await import('../uninterrupted.ts');
  const { writes, removals, unchanged } = await uninterrupted(write);
  const [written, removed] = [writes, removals].map(
    (files) => files.filter(({ path }) => !path.endsWith(INDEX)).length,
  );
  terminal.err.write(`Render: ${count(written!, 'file')} written, ${removed} removed, ${unchanged} unchanged.\n`);
}
