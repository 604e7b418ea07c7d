import type { Location } from './source-text.ts';

/** keelson could not answer: wrong usage, a missing file, an unreachable cluster. Exit code 2. */
export class NoAnswerError extends Error {
  override readonly name: string = 'NoAnswerError';
  hint: string | undefined;

  constructor(message: string, hint?: string) {
    super(message);
    this.hint = hint;
  }
}

/** A path cannot be used. Where a user's file named the path, the caller reports it there as a finding. */
export class FileError extends NoAnswerError {
  override readonly name: string = 'FileError';
}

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
