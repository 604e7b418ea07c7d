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

/** Something that Argo CD can render and keelson cannot. It is reported as skipped with this reason, and fails nothing. */
export class Unsupported extends Error {
  override readonly name = 'Unsupported';
}
