import { FileError } from '../util/errors.ts';

/** Several lines, JSON, one `key: value`, a JWT, or a run of base64 too long for a path. A folder may stand before the last two. */
const CONTENT =
  /\n|^\s*[[{].*:|^(--- )?[\w.-]+: (?!.*\.\w{1,5}$)|(^|\/)eyJ[\w-]+\.eyJ|(?<![A-Za-z\d+/ ])[A-Za-z\d+/ ]{255,}(={1,2} ?)?\r?$/;

/** A file's content is easily given in place of its path. It may be secret, so no error may quote it as a missing file. */
export function expectPath(text: string, role = 'a path'): void {
  if (CONTENT.test(text))
    throw new FileError(`a file's content stands where ${role} is expected`, 'save it to a file, and name that');
}
