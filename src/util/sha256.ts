import { getBuiltinModule } from 'node:process';

/** In hex. node:crypto is loaded at the first call, since that takes a tenth of a small render. */
export function sha256(data: string | Uint8Array): string {
  return getBuiltinModule('node:crypto').createHash('sha256').update(data).digest('hex');
}
