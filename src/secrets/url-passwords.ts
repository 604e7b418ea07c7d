// The password in `scheme://user:password@host`. People do not always encode it, so a URL parser would miss many.
import type { TextSpan } from './search.ts';

/** JSON may escape the slashes, and a URL that is taken for a path loses one. */
const SLASHES = String.raw`:(?:\\?\/\\?\/|(?<=\b(?:https?|ssh|git|oci):)\/)`;
/** It holds a space only between two words or in a template's tag, quotes only around a shell's variable, and brackets only as a GitHub App's `NAME[bot]` does. */
const USER = String.raw`(?:<%[^%\n]{0,200}%>|"\$\{?\w{1,80}\}?"|\$\(\w{1,40} [^()\n]{1,200}\)|[A-Za-z]{1,40} (?=[A-Za-z]{1,40}:[^\s/]{1,256}@))?[^\s/:"[]*(?:\[\w{1,20}\][^\s/:"[]*)?(?:(?<=\{\{[^\s{}]{0,80}) [^{}\n]{0,200}\}\}[^\s/:"[]*){0,4}`;
/** `://user:` and the rest of its line, as far as the next such start. */
const AFTER_USER = new RegExp(String.raw`(${SLASHES}(${USER}):)([^\n]*?)(?=${SLASHES}${USER}:|\n|$)`, 'g');
/** A domain or a name with a port, and then a path or the URL's end; or any name, and then a query. */
const SURELY_HOST = String.raw`[a-z\d.-]{1,253}(?:(?:\.[a-z]{2,24}|:\d{2,5})[/?\s]|(?:/[\w./-]{0,200})?\?\w{1,40}=)`;
const NO_DIGEST = String.raw`@(?!sha\d{3}:[\da-f]{32})`;
/** The password ends at the last `@` before a host or the next quoted string, or at the ellipsis of a shortened message. */
const PASSWORD = new RegExp(
  String.raw`^[^@]*${NO_DIGEST}(?:(?!${SURELY_HOST})(?:(?!", ?")[^@]){0,256}${NO_DIGEST})*|^[^@\u2026]*\u2026`,
);
const VARIABLE = String.raw`(\$\(\w+\)|\$\{\w+\}|\$[A-Z_][A-Z\d_]*|\{\{[^{}]+\}\})`;
export const REFERENCE = new RegExp(`^${VARIABLE}$`);
const PORT = new RegExp(String.raw`^(\d{1,5}|${VARIABLE}|\$\w*port\w*|\$\{\w+:-\d+\}|%[sd])[/?#,;"'\s]`);
/** After a port, an `@` that belongs to another word, a query, a digest or an npm scope starts no host. */
const NO_HOST_FOLLOWS = /^[^@]*(\s|",|[?&;]\w+=|@sha\d+:|\/@)/;

/** Where the passwords of `scheme://user:password@host` lie. One may hold any character, unless it then reads as a port. */
export function urlPasswordsIn(text: string): TextSpan[] {
  if (!text.includes(':/') && !text.includes(':\\/')) return [];
  return [...text.matchAll(AFTER_USER)].flatMap(({ 1: before = '', 2: user = '', 3: rest = '', index }) => {
    const password = PASSWORD.exec(rest)?.[0].slice(0, -1);
    if (!password || REFERENCE.test(password.split(/@(?=[\w.$(){}-]*[\s/:?,;"'])/)[0]!)) return [];
    // A tag stands for a host more often than for a user.
    if (user.includes(' ') && (/^\d{2,5}[|)<>\]]/.test(rest) || PORT.test(rest))) return [];
    const isHost = /^(localhost|[^@]*\.[^@]*)$/.test(user.slice(0, 253)) || rest[password.length] === '…';
    if (PORT.test(rest) && ((isHost && /^[^?#,;]*\//.test(rest)) || NO_HOST_FOLLOWS.test(rest))) return [];
    const start = index + before.length;
    return [[start, start + password.length]];
  });
}

/** Argo CD writes the address of an OCI registry without a scheme. */
export function repositoryPasswordIn(repoURL: string): TextSpan | undefined {
  const scheme = repoURL.includes(':/') ? '' : 'oci://';
  const [span] = urlPasswordsIn(scheme + repoURL);
  return span && [span[0] - scheme.length, span[1] - scheme.length];
}

/** The same in text whose lines were joined, where an `@` after a key, a tag or a path belongs to another line. */
export function wrappedPasswordsIn(joined: string): TextSpan[] {
  return urlPasswordsIn(joined).filter((span) =>
    /^([^\s<=/]{1,64}(?<!:) ){0,4}[^\s<=/]{1,64}$/.test(joined.slice(...span)),
  );
}
