import type * as Crypto from 'node:crypto';
import { createRequire } from 'node:module';

/** In hex. node:crypto is loaded at the first call, since that takes a tenth of a small render. */
export function sha256(data: string | Uint8Array): string {
  const { createHash } = createRequire(import.meta.url)('node:crypto') as typeof Crypto;
  return createHash('sha256').update(data).digest('hex');
}
