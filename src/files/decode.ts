import { FileError } from './errors.ts';

/** Text as editors and PowerShell save it: UTF-8, or UTF-16 with a byte-order mark. Line ends become `\n`. */
export function decodeText(bytes: Uint8Array, name: string): string {
  const encoding =
    bytes[0] === 0xff && bytes[1] === 0xfe ? 'utf-16le' : bytes[0] === 0xfe && bytes[1] === 0xff ? 'utf-16be' : 'utf-8';
  const text = new TextDecoder(encoding).decode(bytes);
  const damage = text.includes('\0')
    ? '\0'
    : text.includes('\ufffd') && !decodes(bytes, encoding)
      ? '\ufffd'
      : undefined;
  if (damage !== undefined) {
    const line = text.slice(0, text.indexOf(damage)).split('\n').length;
    throw new FileError(
      `${name}:${line} is not UTF-8 text, nor UTF-16 with a byte-order mark`,
      'save the file as UTF-8',
    );
  }
  return text.replaceAll('\r\n', '\n');
}

function decodes(bytes: Uint8Array, encoding: string): boolean {
  try {
    new TextDecoder(encoding, { fatal: true }).decode(bytes);
    return true;
  } catch {
    return false;
  }
}
