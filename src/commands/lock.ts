import { InputError, isError } from '../findings/finding.ts';
import { runWithConnections } from '../live/connections.ts';
import { planLock, type LockOptions, type LockResult } from '../lock/lock.ts';
import { optionError } from '../util/errors.ts';

/** The CLI passes a `runWrite` that holds signals back until every file is written. */
export function lock(
  options: LockOptions,
  runWrite = async (write: () => void): Promise<void> => write(),
): Promise<LockResult> {
  return runWithConnections(options, async (run, connections) => {
    if (options.check && options.acceptCluster) throw optionError('check cannot be combined with acceptCluster');
    const { write, ...result } = await planLock(options, connections, run);
    if (options.check) return result;
    if (result.findings.some(isError)) throw new InputError(result.findings);
    await runWrite(write);
    return result;
  });
}
