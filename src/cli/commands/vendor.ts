import { findingsText, skippedText } from '../../report/findings-text.ts';
import { jsonReport, resultJson } from '../../report/json.ts';
import type { VendorOptions } from '../../vendor/vendor.ts';
import { examples, perform, type Cli } from '../command.ts';
import { Exit, failsStrictly } from '../exit.ts';
import { commandOptions, outputFlag, strictFlag } from '../flags.ts';
import { paintFor, type Terminal } from '../terminal.ts';

interface Flags extends VendorOptions {
  output: 'text' | 'json';
  strict?: boolean;
}

export function addVendor(cli: Cli): void {
  cli.program
    .command('vendor')
    .description('copy the templates and charts that apps name into vendor/keelson, and pin them')
    .argument('[path]', 'an app, or a folder of apps', '.')
    .option('--check', 'write nothing, and exit 1 if a copy is missing, edited, moved or unused')
    .option('--offline', 'with --check: compare the copies with their pins, and ask no server')
    .option('--update', 'follow the tags, branches and versions that have moved')
    .addOption(outputFlag(['text', 'json']))
    .addOption(strictFlag())
    .addHelpText('after', examples('keelson vendor', 'keelson vendor --check', 'keelson vendor apps/shop --update'))
    .action((path: string, flags: Flags) => perform(cli, Exit.noAnswer, () => run(path, flags, cli.terminal)));
}

async function run(path: string, flags: Flags, terminal: Terminal): Promise<Exit> {
  const { vendor } = await import('../../commands/vendor.ts');
  const { uninterrupted } = await import('../uninterrupted.ts');
  const { isOutstanding, vendorReport } = await import('../../report/vendor-text.ts');
  const result = await vendor({ ...commandOptions(flags, terminal), path }, uninterrupted);
  if (flags.output === 'json') {
    terminal.out.write(jsonReport(resultJson(result)));
  } else {
    const paint = paintFor(terminal.err, terminal);
    terminal.err.write(findingsText(result.findings, paint) + skippedText(result.skipped, paint));
    terminal.out.write(vendorReport(result, paintFor(terminal.out, terminal)));
  }
  return result.copies.some(isOutstanding) || failsStrictly(result, flags) ? Exit.no : Exit.ok;
}
