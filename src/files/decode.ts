import { FileError } from '../util/errors.ts';
import { checkFileSize } from './read.ts';
import { SourceText, type Location } from './source-text.ts';

const NOT_TEXT = 'this is not UTF-8 text, nor UTF-16 with a byte-order mark';

/** Text as editors and PowerShell save it: UTF-8, or UTF-16 with a byte-order mark. Line ends become `\n`. */
export function decodeText(bytes: Uint8Array, name: string): string {
  checkFileSize(bytes.length, name);
  const encoding = encodingOf(bytes);
  const text = new TextDecoder(encoding).decode(bytes);
  const refuse = (character: string, fault: string, hint: string): never => {
    const { file, line, column } = new SourceText(name, text).locate(text.indexOf(character));
    throw new EncodingError({ file, line, column }, fault, hint);
  };
  if (text.includes('\0')) refuse('\0', NOT_TEXT, 'save the file as UTF-8');
  if (text.includes('\ufffd') && !isValidText(bytes, encoding)) refuse('\ufffd', NOT_TEXT, 'save the file as UTF-8');
  if (!text.includes('\n') && text.includes('\r'))
    refuse('\r', 'the lines end with a carriage return alone', 'save the file with LF or CRLF line ends');
  return text.replaceAll('\r\n', '\n');
}

/** As `decodeText`, but refuses nothing: the file is another program's to judge. */
export function decodeLeniently(bytes: Uint8Array): string {
  return new TextDecoder(encodingOf(bytes)).decode(bytes).replaceAll('\r\n', '\n');
}

function encodingOf([first, second]: Uint8Array): string {
  return first === 0xff && second === 0xfe ? 'utf-16le' : first === 0xfe && second === 0xff ? 'utf-16be' : 'utf-8';
}

function isValidText(bytes: Uint8Array, encoding: string): boolean {
  try {
    new TextDecoder(encoding, { fatal: true }).decode(bytes);
    return true;
  } catch {
    return false;
  }
}

/** A file's bytes are not text. `asInputError` turns this into a finding. */
export class EncodingError extends FileError {
  override readonly name = 'EncodingError';
  readonly location: Location;
  readonly fault: string;

  constructor(location: Location, fault: string, hint: string) {
    super(`${location.file}:${location.line}: ${fault}`, hint);
    this.location = location;
    this.fault = fault;
  }
}
