import { FileError } from '../util/errors.ts';
import type { Location } from './source-text.ts';

/** A file's bytes are not text. That is invalid input, and `asInputError` makes a finding of it. */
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
