import { CREDENTIAL, NOT_A_LITERAL } from './credentials.ts';
import type { TextSpan } from './search.ts';

const QUERY_PARAMETER = new RegExp(
  String.raw`((?:[?&;:#]|(?:,|; )(?<=jdbc:[^\n"']{0,300}))[\w.-]{0,40}(?:${CREDENTIAL}|secret|signature|(?<![a-z])sig)=)(\{[^}\n]{1,256}\}+|[^\s&;"'\\]+(?:(?:'|[&;](?![\w.-]{0,80}=))\w[^\s&;"'\\]*)*)`,
  'gi',
);
/** Go's MySQL driver writes `user:password@tcp(host)`. */
const BEFORE_NETWORK = /(?<![\w.-])([\w.-]{1,64}:)([^\s"']{1,256})@(?:tcp|unix)?\(/g;
const ORACLE_LOGIN = /(jdbc:oracle:\w{1,8}:[^\s/@]{1,128}\/)(\S{1,256})@/g;
/** A git host takes a token in the user's place. No person's name is this long and has a digit. */
const TOKEN_AS_USER = /(?<=\bhttps?:\/\/?)(?=[\w.=%~-]{0,4096}\d)[\w.=%~-]{20,4096}(?=(?::[^\s/@]{0,32})?@|\u2026)/g;
/** JSON may escape the slashes, and a URL that is taken for a path loses one. */
const SLASHES = String.raw`:(?:\\?\/\\?\/|(?<=\b(?:https?|ssh|git|oci):)\/)`;
/** `://user:` and the rest of its line, as far as the next such start. */
const AFTER_USER = new RegExp(String.raw`(${SLASHES}([^\s/:"[]*):)([^\n]*?)(?=${SLASHES}[^\s/:"[]*:|\n|$)`, 'g');
/** The password ends at the last `@` before the next quoted string, or at the ellipsis of a shortened message. */
const PASSWORD = /^[^@]*@(?:(?:(?!", ?")[^@]){0,256}@)*|^[^@\u2026]*\u2026/;
const VARIABLE = String.raw`(\$\(\w+\)|\$\{\w+\}|\$[A-Z_][A-Z\d_]*|\{\{[^{}]+\}\})`;
const REFERENCE = new RegExp(`^${VARIABLE}$`);
const PORT = new RegExp(String.raw`^(\d{1,5}|${VARIABLE})[/?#,;"'\s]`);
/** After a port, an `@` that belongs to another word, a query, a digest or an npm scope starts no host. */
const NO_HOST_FOLLOWS = /^[^@]*(\s|",|[?&;]\w+=|@sha\d+:|\/@)/;

/** Where the passwords of `scheme://user:password@host` lie. One may hold any character, unless it then reads as a port. */
export function urlPasswordsIn(text: string): TextSpan[] {
  if (!text.includes('/')) return [];
  return [...text.matchAll(AFTER_USER)].flatMap(({ 1: before = '', 2: user = '', 3: rest = '', index }) => {
    const password = PASSWORD.exec(rest)?.[0].slice(0, -1);
    if (!password || REFERENCE.test(password.split('@')[0]!)) return [];
    const isHost = /^(localhost|[^@]*\.[^@]*)$/.test(user.slice(0, 253)) || rest[password.length] === '…';
    if (PORT.test(rest) && ((isHost && /^[^?#,;]*\//.test(rest)) || NO_HOST_FOLLOWS.test(rest))) return [];
    const start = index + before.length;
    return [[start, start + password.length]];
  });
}

/** Where the credentials of URLs lie: passwords, tokens that stand for a user, and parameters such as `?password=`. */
export function urlCredentialsIn(text: string): TextSpan[] {
  const spans = urlPasswordsIn(text);
  if (/@(tcp|unix)?\(|jdbc:oracle:/.test(text)) {
    const logins = [BEFORE_NETWORK, ORACLE_LOGIN].flatMap((it) => [...text.matchAll(it)]);
    for (const { 1: user = '', 2: password = '', index } of logins)
      if (!REFERENCE.test(password)) spans.push([index + user.length, index + user.length + password.length]);
  }
  if (!/:\/|jdbc:|\?[\w.-]{1,40}=/.test(text)) return spans;
  for (const { 0: token, index } of text.matchAll(TOKEN_AS_USER)) spans.push([index, index + token.length]);
  for (const { 0: whole, 1: name = '', 2: value = '', index } of text.matchAll(QUERY_PARAMETER))
    if (!NOT_A_LITERAL.test(value) && !/^(true|false)$/.test(value))
      spans.push([index + name.length, index + whole.length]);
  return spans;
}
