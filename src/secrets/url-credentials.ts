// The credentials in URLs, and in the connection strings of database drivers.
import { CREDENTIAL, NOT_A_LITERAL, WITH_FALLBACK } from './credential-names.ts';
import { spanOf, type TextSpan } from './search.ts';
import { REFERENCE, urlPasswordsIn } from './url-passwords.ts';

const PARAMETER_NAME = String.raw`[\w.[\]-]{0,40}(?:${CREDENTIAL}|secret|signature|accountkey|(?<![a-z])sig)\d?\]?`;
/** A URL may go on after a separator: behind a space, or on the next line. */
const SEPARATOR_AND_GAP = String.raw`[?&;,] ?\\?\s{1,80}`;
const IN_URL = String.raw`(?<=(?:jdbc:|:\/\/)(?:[^\s"']|(?<=jdbc:[^\n"']{0,300}) |${SEPARATOR_AND_GAP}){0,300})`;
/** Drivers also part parameters in ways that mean something else outside a URL. */
const PARAMETER_START = String.raw`[?&;:#]|(?:[,/(]|${SEPARATOR_AND_GAP})(?=${PARAMETER_NAME} ?=)${IN_URL}`;
/** A separator that no parameter follows, a quote amid other text, or a backslash that escapes nothing. */
const ENDS_NOTHING = String.raw`[&;](?![\w.[\]$-]{0,80}(?: Id)?=|\$[A-Z{(]|amp;|&?[\s"'<]|\\[n"]|$)|["'](?=[\w!#@^*~-])|\\(?![nrtu"'\s])`;
/** SQL Server's driver takes a value in braces. */
const PARAMETER_VALUE = String.raw`\{[^}\n]{1,256}\}+|[^\s&;"'\\]*(?:(?:${ENDS_NOTHING})[^\s&;"'\\]*){0,256}`;
const PARAMETER = new RegExp(`((?:${PARAMETER_START})${PARAMETER_NAME}(?: = |=))(${PARAMETER_VALUE})`, 'gi');

/** Go's MySQL driver writes `user:password@tcp(host)`, or `user:password@/database`. */
const NETWORK = /@(?:(?:tcp[46]?|unix|cloudsql[\w-]{0,16})?\(|(?<![\s"'`(]@)\/[\w?])/;
/** The user may be a variable, and is the last word that can be one. */
const MYSQL_LOGIN = new RegExp(
  String.raw`((?:(?<![\w.-])[\w.-]{1,64}|\$\([^()\n]{1,64}\)|\}):)((?:(?!["'][\w.$(){}-]{1,64}:\S)\S){1,256})${NETWORK.source}`,
  'g',
);
/** Only where the address starts a line or a value can a space be a part of its password. */
const MYSQL_LOGIN_WITH_SPACE = new RegExp(
  String.raw`(?<=^|["'=]|[:=-] )([\w.-]{1,64}:)(?!\s|//)((?:(?! [^\s@]{0,80}:\S).){1,256})(?<!\s)${NETWORK.source}`,
  'gm',
);
const ORACLE_LOGIN = /(jdbc:oracle:\w{1,8}:[^\s/@]{1,128}\/)("[^"\n]{1,256}"|\S{1,256})@/g;

/** .NET's Redis client takes `host:6379,ssl=true,password=…`. */
const REDIS_OPTION = /(, ?password=)(?<=\w:\d{4,5}(?=,)(?:\S|(?<=,) ){1,300})((?:(?!, ?\w{1,40}=)[^\s"']){1,256})/gi;

/** The connection strings of ADO.NET, ODBC and libpq are no URLs, and are known by the server on the same line. */
const SERVER = String.raw`\b(?:server|data source|(?:pg)?host(?:addr)?) ?=`;
const KEYWORD_VALUE = String.raw`'[^'\n]{1,256}'|"[^"\s][^"\n]{0,256}"(?=;|$)|\{[^}\n]{1,256}\}+|(?<=;\s?\w+=)[^;"\n]{1,256}(?=;|$)|[^\s;"']{1,256}`;
const KEYWORD_PASSWORD = new RegExp(
  String.raw`(\b(?:(?:pg)?password|pwd)(?:[ \t]{1,40}=(?![=>~])[ \t]{0,40}|=))(?:(?<=${SERVER}.{1,300})|(?=.{1,300}${SERVER}))(${KEYWORD_VALUE})`,
  'gim',
);
/** Scripts and programs have such lines too: with a variable, a placeholder, a file's path or an argument. */
const CODE =
  /^(`\w+$|\$([({]|([A-Za-z_]*\d?|[A-Z_][A-Z\d_]*)\b(?<!\$))|%([sv]$|\(\w+\)s|\w+%)|<[^>]*>|\{\{|(\/[a-z\d_.-]+){2,}$|[a-z_]+(\.\w+)+[,)([]|[a-z_]+\d?[,)]$)/;

/** A git host takes a token in the user's place, as Redis and NATS do. No person's name is this long and has a digit. */
const TOKEN_AS_USER =
  /(?<=\b(?:https?|rediss?|nats):\/\/?)(?=[^\s:/@?#"']{0,4096}\d)[\w.=%~+!*&^-]{20,4096}(?=(?::[^\s/@]{0,32})?@|\u2026)/gi;

/** Where the credentials of URLs lie: passwords, tokens that stand for a user, and parameters such as `?password=`. */
export function urlCredentialsIn(text: string): TextSpan[] {
  const passwords = [...urlPasswordsIn(text), ...driverPasswordsIn(text)];
  if (!/:\/|jdbc:|;AccountKey=|\?[\w.[\]-]{1,40}=/.test(text)) return passwords;
  const parameters = [...text.matchAll(PARAMETER)].filter(
    ([, , value = '']) => (!NOT_A_LITERAL.test(value) || WITH_FALLBACK.test(value)) && !/^(true|false|)$/.test(value),
  );
  return [...passwords, ...[...text.matchAll(TOKEN_AS_USER)].map(spanOf), ...parameters.map(spanOfValue)];
}

function driverPasswordsIn(text: string): TextSpan[] {
  const hasLogin = NETWORK.test(text) || text.includes('jdbc:oracle:');
  const logins = (hasLogin ? [MYSQL_LOGIN, MYSQL_LOGIN_WITH_SPACE, ORACLE_LOGIN] : [])
    .flatMap((login) => [...text.matchAll(login)])
    .filter(([, , password = '']) => !REFERENCE.test(password));
  const keywords = [...text.matchAll(KEYWORD_PASSWORD), ...text.matchAll(REDIS_OPTION)].filter(
    ([, , password = '']) => !CODE.test(password) || WITH_FALLBACK.test(password),
  );
  return [...logins, ...keywords].map(spanOfValue);
}

/** The first group of a match is what stands in front of the value, and the second is the value. */
function spanOfValue({ 1: before = '', 2: value = '', index }: RegExpExecArray): TextSpan {
  return [index + before.length, index + before.length + value.length];
}
