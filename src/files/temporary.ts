import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onExit } from 'signal-exit';

export interface TemporaryFolder {
  path: string;
  remove: () => void;
}

/** It may hold decrypted values or a private repository, so it is also removed when a signal ends the process. */
export function temporaryFolder(prefix: string): TemporaryFolder {
  const path = realpathSync(mkdtempSync(join(tmpdir(), prefix)));
  const erase = (): void => rmSync(path, { recursive: true, force: true, maxRetries: 3 });
  const forget = onExit(erase);
  return {
    path,
    remove() {
      erase();
      forget();
    },
  };
}
