import { git, remoteNames } from '../../files/git.ts';
import { NoAnswerError } from '../../util/errors.ts';

const HINT = 'give the URL that Argo CD clones with --repo';
const URL_PARTS = /^([a-z][a-z\d+.-]*):\/\/(?:([^/]*)@)?([^?#]*)/i;
/** git's short form for ssh: `git@example.com:team/repo.git`. */
const SCP_LIKE = /^(?:[\w.-]+@)?[\w.-]{2,}:[^:@]+$/;

/** The URL that was stated, or else that of the git remote of `folder`, without credentials. */
export function repositoryUrl(stated: string | undefined, folder: string): string {
  const url = stated ?? remoteUrl(folder);
  if (SCP_LIKE.test(url) && !url.includes('://')) return url;
  const [, scheme, credentials, location] = URL_PARTS.exec(url) ?? [];
  // The text is not quoted: what cannot be parsed may still hold a token.
  if (!scheme || !location || !URL.canParse(`${scheme}://${location}`)) {
    throw new NoAnswerError(`${stated === undefined ? 'the git remote' : '--repo'} is not a URL`, HINT);
  }
  // Over ssh the user's name picks the account. Elsewhere it is often the token itself.
  const user = /\bssh\b/i.test(scheme) ? credentials?.split(':')[0] : undefined;
  return `${scheme}://${user ? `${user}@` : ''}${location}`;
}

function remoteUrl(folder: string): string {
  const names = remotesToChooseFrom(folder);
  const name = names.length === 1 ? names[0] : names.find((each) => each === 'origin');
  if (name !== undefined) return git(folder, ['remote', 'get-url', '--', name]).toString().trim();
  throw new NoAnswerError(
    `the repository has ${names.length > 0 ? 'several remotes and no origin' : 'no remote'}`,
    HINT,
  );
}

function remotesToChooseFrom(folder: string): string[] {
  try {
    return remoteNames(folder);
  } catch (error) {
    throw error instanceof NoAnswerError ? new NoAnswerError(error.message, error.hint ?? HINT) : error;
  }
}
