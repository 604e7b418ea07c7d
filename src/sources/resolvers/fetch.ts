// Fetches with the user's own git and curl, and so with their proxy and certificates. Only git has their logins.
import { execFile } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Cache } from '../../files/cache.ts';
import { MIB } from '../../files/capacity.ts';
import { git, tryGit } from '../../files/git.ts';
import type { Variables } from '../../files/variables.ts';
import { FileError, Unsupported } from '../../util/errors.ts';
import { withoutCredentials, type GitAddress } from './git-address.ts';

export interface FetchContext {
  variables: Variables;
  cache: Cache | undefined;
  signal: AbortSignal | undefined;
}

const TIMEOUT_MS = 120_000;
const MAX_DOWNLOAD = 64 * MIB;
/** git has other protocols, which run a program that the URL names. */
const GIT_VARIABLES = { GIT_ALLOW_PROTOCOL: 'https:http:ssh:git:file', GIT_TERMINAL_PROMPT: '0' };
const COMMIT = /^[0-9a-f]{40}$/;
const SHORT_COMMIT = /^[0-9a-f]{7,39}$/;

/** Makes the empty `folder` a bare repository that has the revision, and gives its commit. */
export async function fetchRevision(
  folder: string,
  { url, revision }: GitAddress,
  context: FetchContext,
): Promise<string> {
  const remote = async (...args: string[]): Promise<string> =>
    new TextDecoder().decode(
      await runFetch('git', [`--git-dir=${folder}`, '-c', 'fetch.unpackLimit=1', ...args], context),
    );
  const missing = new FileError(`${withoutCredentials(url)} has no branch, tag or commit ${revision || 'HEAD'}`);
  git(folder, ['--git-dir=.', 'init', '--quiet', '--bare', '--template=']);

  const ref = COMMIT.test(revision)
    ? { name: revision, commit: revision }
    : refIn(await remote('ls-remote', '--', url, revision || 'HEAD', `${revision}^{}`), revision);
  if (!ref) {
    if (!SHORT_COMMIT.test(revision)) throw missing;
    // A server cannot be asked for an abbreviated commit.
    await remote('fetch', '--quiet', '--tags', '--', url, '+refs/heads/*:refs/heads/*');
    const commit = tryGit(folder, ['rev-parse', '--verify', '--quiet', `${revision}^{commit}`]);
    if (!commit) throw missing;
    return commit;
  }
  const key = ['git', url, ref.commit];
  const pack = context.cache?.get(key);
  if (pack) {
    git(folder, ['index-pack', '--stdin'], pack);
    return ref.commit;
  }
  await remote('fetch', '--quiet', '--depth=1', '--no-tags', '--', url, ref.name);
  // A branch may have moved since it was listed.
  const commit = git(folder, ['rev-parse', 'FETCH_HEAD^{commit}']).toString().trim();
  if (context.cache && commit === ref.commit && !mayHoldSecrets(folder, commit)) context.cache.set(key, packIn(folder));
  return commit;
}

/** The ref that a revision names in the output of `git ls-remote`. An annotated tag's commit is on a line of its own. */
function refIn(listed: string, revision: string): { name: string; commit: string } | undefined {
  const commits = new Map(
    [...listed.matchAll(/^(\w+)\t(.+?)(?:\^\{\})?$/gm)].map(([, commit, name]) => [name!, commit!]),
  );
  const name = [revision || 'HEAD', `refs/heads/${revision}`, `refs/tags/${revision}`].find((it) => commits.has(it));
  return name === undefined ? undefined : { name, commit: commits.get(name)! };
}

/** A URL and a commit are easy to learn, and are all that it takes to read the cache's entry. */
function mayHoldSecrets(folder: string, commit: string): boolean {
  const pattern = `kind["']?: *["']?Secret|secretGenerator`;
  return tryGit(folder, ['grep', '--quiet', '--extended-regexp', pattern, commit]) !== undefined;
}

function packIn(folder: string): Buffer {
  const packs = join(folder, 'objects/pack');
  return readFileSync(
    join(
      packs,
      readdirSync(packs).find((name) => name.endsWith('.pack'))!,
    ),
  );
}

export function download(url: string, context: FetchContext): Promise<Uint8Array> {
  const flags = ['--silent', '--show-error', '--fail', '--location', '--globoff', '--proto', '=http,https'];
  // --disable leaves out ~/.curlrc, which may hold a login.
  return runFetch('curl', ['--disable', ...flags, '--url', url], context);
}

/** What the program prints. Throws Unsupported with its cause if it fails. */
export function runFetch(
  program: string,
  args: readonly string[],
  { variables, signal }: FetchContext,
): Promise<Uint8Array> {
  const limits = { timeout: TIMEOUT_MS, maxBuffer: MAX_DOWNLOAD, killSignal: 'SIGKILL', signal } as const;
  const env = { ...variables, ...GIT_VARIABLES };
  return new Promise((resolve, reject) => {
    execFile(program, args, { ...limits, env, encoding: 'buffer' }, (error, stdout, stderr) => {
      if (!error) return resolve(stdout);
      if (signal?.aborted) return reject(signal.reason);
      const said = /^(?:fatal: |Error(?: response from registry)?: |curl: \(\d+\) )(.{1,300})/m.exec(
        // git gives the cause of a failed connection on the next line.
        withoutCredentials(stderr.toString()).replaceAll(':\n', ': '),
      )?.[1];
      reject(
        new Unsupported(error.code === 'ENOENT' ? `${program} is not on PATH` : (said ?? `${program} did not finish`)),
      );
    });
  });
}
