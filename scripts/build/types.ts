import { execFile } from 'node:child_process';
import { promisify } from 'node:util';

/** Declarations for what the library reaches. Checking them is the job of `npm run types`. */
export async function writeTypes(): Promise<void> {
  await promisify(execFile)(process.execPath, [
    'node_modules/typescript/bin/tsc',
    '-p',
    'scripts/build/tsconfig.types.json',
  ]);
}
