import { excluder, readRepositoryFile } from '../repository/file.ts';
import { optionError } from '../util/errors.ts';
import { folderOf } from '../vendor/packages.ts';
import { planVendor, type VendorOptions, type VendorResult } from '../vendor/vendor.ts';
import { Run } from '../workspace/run.ts';

/** The CLI passes a `runWrite` that holds signals back until every file is written. */
export function vendor(
  options: VendorOptions,
  runWrite = async (write: () => void): Promise<void> => write(),
): Promise<VendorResult> {
  return Run.start(options, async (run) => {
    if (options.check && options.update) throw optionError('--check cannot be combined with --update');
    if (options.offline && !options.check) throw optionError('--offline needs --check');
    const file = await readRepositoryFile(folderOf(options.path ?? '.', run).tree);
    const { write, ...result } = await planVendor(options, excluder(file?.exclude ?? []), run);
    if (!options.check) await runWrite(write);
    return { ...result, findings: run.report(result.findings) };
  });
}
