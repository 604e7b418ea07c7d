// Node takes milliseconds to set a standard stream up, and a pipe or file needs none.
import { fstatSync, writeSync } from 'node:fs';
import type { Stream } from './terminal.ts';

/** Writes straight to the descriptor, but leaves a terminal, and a pipe that will not wait for its reader, to Node's stream. */
export function standardStream(
  descriptor: number,
  open: () => NodeJS.WriteStream,
  onError: (error: NodeJS.ErrnoException) => void,
): Stream {
  let stream: NodeJS.WriteStream | undefined;
  const opened = (): NodeJS.WriteStream => (stream ??= open().on('error', onError));
  const isDevice = (): boolean => fstatSync(descriptor).isCharacterDevice();

  function writeDirectly(bytes: Buffer): void {
    let written = 0;
    try {
      while (written < bytes.length) written += writeSync(descriptor, bytes, written);
    } catch (thrown) {
      const error = thrown as NodeJS.ErrnoException;
      if (error.code === 'EAGAIN') opened().write(bytes.subarray(written));
      else onError(error);
    }
  }

  return {
    write(text) {
      if (text === '') return;
      if (stream || isDevice()) opened().write(text);
      else writeDirectly(Buffer.from(text));
    },
    get isTTY(): boolean {
      return isDevice() && opened().isTTY;
    },
  };
}
