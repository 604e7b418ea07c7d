import { CREDENTIAL, NOT_A_LITERAL } from './credentials.ts';
import type { TextSpan } from './search.ts';

/** A separator that no parameter follows, a quote amid other text, or a backslash that escapes nothing. */
const ENDS_NOTHING = String.raw`[&;](?![\w.[\]$-]{0,80}(?: Id)?=|\$[A-Z{(]|amp;|&?[\s"'<]|\\[n"]|$)|["'](?=[\w!#@^*~-])|\\(?![nrtu"'\s])`;
const QUERY_PARAMETER = new RegExp(
  String.raw`((?:[?&;:#]|(?:,|; )(?<=jdbc:[^\n"']{0,300}))[\w.-]{0,40}(?:${CREDENTIAL}|secret|signature|(?<![a-z])sig)=)(\{[^}\n]{1,256}\}+|[^\s&;"'\\]*(?:(?:${ENDS_NOTHING})[^\s&;"'\\]*){0,256})`,
  'gi',
);
const NETWORK = /@(?:tcp[46]?|unix|cloudsql[\w-]{0,16})?\(/;
/** Go's MySQL driver writes `user:password@tcp(host)`. The user may be a variable, and is the last word that can be one. */
const BEFORE_NETWORK = new RegExp(
  String.raw`((?:(?<![\w.-])[\w.-]{1,64}|\$\([^()\n]{1,64}\)|\}):)((?:(?!["'][\w.$(){}-]{1,64}:\S)\S){1,256})${NETWORK.source}`,
  'g',
);
/** Only where the address starts the text can a space be a part of its password. */
const AT_START = new RegExp(
  String.raw`^([\w.-]{1,64}:)(?!\s|//)((?:(?! [^\s@]{0,80}:\S).){1,256})(?<!\s)${NETWORK.source}`,
  'g',
);
const ORACLE_LOGIN = /(jdbc:oracle:\w{1,8}:[^\s/@]{1,128}\/)(\S{1,256})@/g;
/** A git host takes a token in the user's place. No person's name is this long and has a digit. */
const TOKEN_AS_USER = /(?<=\bhttps?:\/\/?)(?=[\w.=%~-]{0,4096}\d)[\w.=%~-]{20,4096}(?=(?::[^\s/@]{0,32})?@|\u2026)/gi;
/** JSON may escape the slashes, and a URL that is taken for a path loses one. */
const SLASHES = String.raw`:(?:\\?\/\\?\/|(?<=\b(?:https?|ssh|git|oci):)\/)`;
/** It holds a space only in a template's tag, and brackets only as a GitHub App's `NAME[bot]` does. */
const USER = String.raw`[^\s/:"[]*(?:\[\w{1,20}\][^\s/:"[]*)?(?:(?<=\{\{[^\s{}]{0,80}) [^{}\n]{0,200}\}\}[^\s/:"[]*){0,4}`;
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
const REFERENCE = new RegExp(`^${VARIABLE}$`);
const PORT = new RegExp(String.raw`^(\d{1,5}|${VARIABLE}|\$\w*port\w*|\$\{\w+:-\d+\}|%[sd])[/?#,;"'\s]`);
/** After a port, an `@` that belongs to another word, a query, a digest or an npm scope starts no host. */
const NO_HOST_FOLLOWS = /^[^@]*(\s|",|[?&;]\w+=|@sha\d+:|\/@)/;

/** Where the passwords of `scheme://user:password@host` lie. One may hold any character, unless it then reads as a port. */
export function urlPasswordsIn(text: string): TextSpan[] {
  if (!text.includes('/')) return [];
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

/** The same in text whose lines were joined, where an `@` after a key, a tag or a path belongs to another line. */
export function wrappedPasswordsIn(joined: string): TextSpan[] {
  return urlPasswordsIn(joined).filter((span) =>
    /^([^\s<=/]{1,64}(?<!:) ){0,4}[^\s<=/]{1,64}$/.test(joined.slice(...span)),
  );
}

/** Where the credentials of URLs lie: passwords, tokens that stand for a user, and parameters such as `?password=`. */
export function urlCredentialsIn(text: string): TextSpan[] {
  const spans = urlPasswordsIn(text);
  if (NETWORK.test(text) || text.includes('jdbc:oracle:')) {
    const logins = [BEFORE_NETWORK, AT_START, ORACLE_LOGIN].flatMap((it) => [...text.matchAll(it)]);
    for (const { 1: user = '', 2: password = '', index } of logins)
      if (!REFERENCE.test(password)) spans.push([index + user.length, index + user.length + password.length]);
  }
  if (!/:\/|jdbc:|\?[\w.-]{1,40}=/.test(text)) return spans;
  for (const { 0: token, index } of text.matchAll(TOKEN_AS_USER)) spans.push([index, index + token.length]);
  for (const { 0: whole, 1: name = '', 2: value = '', index } of text.matchAll(QUERY_PARAMETER))
    if (!NOT_A_LITERAL.test(value) && !/^(true|false|)$/.test(value))
      spans.push([index + name.length, index + whole.length]);
  return spans;
}
