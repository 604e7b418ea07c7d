import { textAt } from '../../util/field-path.ts';
import type { JsonObject } from '../../util/json.ts';
import { Unsupported } from '../unsupported.ts';
import type { SourceContext } from './source.ts';

const COMMIT_OR_VERSION = /^([0-9a-f]{7,40}|refs\/tags\/.*|v?\d+\.[\d*x].*|[~^<>=].*)$/;

/** Throws Unsupported unless Argo CD will read the source from the files under review. `subject` starts the reason. */
export function expectUnderReview(source: JsonObject, subject: string, { isHere, isThisBranch }: SourceContext): void {
  const revision = textAt(source, 'targetRevision');
  if (!isHere(textAt(source, 'repoURL'))) throw new Unsupported(`${subject} in another repository`);
  if (COMMIT_OR_VERSION.test(revision)) throw new Unsupported(`${subject} pinned to ${revision}`);
  if (!isThisBranch(revision)) throw new Unsupported(`${subject} on the branch ${revision}`);
}
