import { fileURLToPath } from 'node:url';

/** A file that ships with keelson. This module and its bundles all lie two folders below the package's root. */
export function packagePath(relative: string): string {
  return fileURLToPath(new URL(`../../${relative}`, import.meta.url));
}
