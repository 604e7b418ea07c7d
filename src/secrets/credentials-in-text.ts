// The credentials that a text assigns, whatever its language.
import { AUTHORIZATION_KEY, CREDENTIAL, isCredentialName, NOT_A_LITERAL, WITH_FALLBACK } from './credential-names.ts';
import { withItems } from './parameters.ts';

/** Each pattern below needs one, so this spares most text all of them. */
const ANY_NAME = new RegExp(`${CREDENTIAL}|authorization|identified`, 'i');
/** An entry of JSON, or of a map that is written on one line. */
const INLINE_ENTRY = new RegExp(
  String.raw`${CREDENTIAL}["']?: ?(?:"((?:[^"\\\n]|\\.){1,1024})"|'([^'\n]{1,1024})'|([^\s,{}[\]]{1,1024})(?= ?[,}]))`,
  'gi',
);
/** A flag and the space after it, also where a backslash continues the line. */
const FLAG = String.raw`(?:--[\w.-]{0,80}?${CREDENTIAL} |(?<![^\s"'])-[\w.-]{0,80}?${CREDENTIAL} (?!/\S{1,80}/))(?:\\\r?\n ?)?`;
/** An assignment amid other text: in a command, a connection string or folded YAML. Shorter values are mostly prose. */
const ASSIGNMENT = new RegExp(String.raw`(?:${CREDENTIAL}(?:: |=)|${FLAG}(?!-))["']?([^\s"';]{8,1024})`, 'gi');
/** A flag is no prose, so a short value counts there, unless it is a word. */
const FLAG_ASSIGNMENT = new RegExp(
  String.raw`(?<!\S)-[\w.-]{0,80}?${CREDENTIAL}=(?![$/]|[a-z,}\]-]*(?![^\s"']))([^\s"']{4,1024})`,
  'gi',
);
/** A quoted value amid other text, which may hold spaces: in HCL or PHP, in a command, or as an XML attribute. */
const QUOTED_ASSIGNMENT = new RegExp(
  String.raw`(?:${CREDENTIAL}(?:(?:["']\]?)? ?=>? ?|(?<=\( ?["'][\w.-]{1,80})["'], ?|["'] value=)|${FLAG})(?:"([^"\n]{8,1024})"|'([^'\n]{8,1024})')`,
  'gi',
);
/** SQL gives a password without a sign. A space shows a quote that closes, and a variable or a label's name is no password. */
const SQL_PASSWORD = new RegExp(
  String.raw`\b(?:password|identified(?: with \w{1,40})? by)\s{1,80}(?:= ?)?[NE]?'(?!\s|\$+[a-z_]+'|%\(|[a-z.-]+/)((?:[^'\n]|''){8,1024})'`,
  'gi',
);
/** TOML's and Python's strings of several lines. */
const TRIPLE_QUOTED = new RegExp(
  String.raw`${CREDENTIAL}["']? ?= ?(?:"""([^]{1,8192}?)"""|'''([^]{1,8192}?)''')`,
  'gi',
);
const XML_ELEMENT = new RegExp(String.raw`${CREDENTIAL}(?:</name>\s{0,80}<value)?>([^<\n]{1,1024})</`, 'gi');
/** Twelve letters and digits in a row, with a digit, in a word that is no flag, path, URL or variable. */
const LOOKS_RANDOM = String.raw`(?!["']?(?:[-/$<>]|[.~]/|\w{1,20}://))(?=\S{0,80}?(?=[a-z]{0,80}\d)[a-z\d]{12})`;
/** A line that ends in a name and a value with only space between. After other words, the value must look random. */
const DIRECTIVE = new RegExp(
  String.raw`(?:^ ?[\w.-]{0,80}?${CREDENTIAL} |${CREDENTIAL} ${LOOKS_RANDOM})(?:"([^"\n]{8,1024})"|(\S{8,1024}?));?(?: #.*)?$`,
  'gim',
);
/** The name alone says little: `authorization` also holds modes such as `RBAC`. */
const AUTHORIZATION =
  /authorization["']?[:=>, ]{1,4}["']?(?:bearer|basic|token)(?:[ \t]{1,8}|%20)([^\s"'$<{][^\s"',}]{7,4096})/gi;
/** `key: value` or `key=value` on a line of its own, also in a comment. */
const ENTRY =
  /^[ \t#-]{0,200}(?:export )?["']?(\w[\w.-]{0,200})["']?(?:[:\uff1a]| {0,80}=)[ \t]*(?:"(.*)"|'(.*)'|([^\s|>&*!].*))/gm;

/** `inOtherText` searches a text whose key does not mark it. */
export function credentialsOfEntry(key: string, text: string, inOtherText?: (text: string) => string[]): string[] {
  if (isCredentialName(key)) return NOT_A_LITERAL.test(text) ? literalsOfTemplate(text) : withItems(text);
  return [...(AUTHORIZATION_KEY.test(key) ? authorizationsIn(`${key}: ${text}`) : []), ...(inOtherText?.(text) ?? [])];
}

/** A template is no secret, but what it falls back to is, and so is text beside its actions that is unlike a name or a path. */
function literalsOfTemplate(template: string): string[] {
  const defaults = Array.from(template.matchAll(/\bdefault "([^"]{8,1024})"/g), ([, literal]) => literal!);
  const beside = /^[<$]/.test(template) ? [] : template.split(/\{\{[^{}]*\}\}/).map((it) => it.trim());
  return [
    ...defaults,
    ...(WITH_FALLBACK.exec(template)?.slice(1) ?? []),
    ...beside.filter((it) => /^(?=.*[A-Z\d])[^\s{}]{8,}$/.test(it) && !/^[a-z\d_.-]*[/:][a-z\d_./:#-]*$/.test(it)),
  ];
}

function authorizationsIn(text: string): string[] {
  return [...text.matchAll(AUTHORIZATION)].map(([, credential]) => credential!);
}

export function credentialsOnLines(text: string): string[] {
  if (!ANY_NAME.test(text)) return [];
  // People align values in columns. The text as it is counts too, since a value may itself hold a run of spaces.
  return [...new Set([text, text.replace(/[ \t]+/g, ' ')])].flatMap(assignedIn);
}

function assignedIn(text: string): string[] {
  const whole = [...text.matchAll(ENTRY)].flatMap(([, key = '', double, single, plain]) =>
    credentialsOfEntry(key, double ?? single ?? plain!.split(' #')[0]!),
  );
  const amid = [ASSIGNMENT, FLAG_ASSIGNMENT, QUOTED_ASSIGNMENT, SQL_PASSWORD, TRIPLE_QUOTED, XML_ELEMENT, DIRECTIVE]
    .flatMap((pattern) => [...text.matchAll(pattern)])
    .map(([, first, second]) => first ?? second!)
    .filter((it) => !NOT_A_LITERAL.test(it))
    // In a list, as `{--password=a,--verbose}`, a comma ends the value.
    .flatMap((it) => [it, ...(/^[^,}]{8,}(?=[,}])/.exec(it) ?? [])]);
  return [...whole, ...amid, ...inlineCredentials(text), ...authorizationsIn(text)];
}

/** The credentials in JSON, or in a map that is written on one line. */
function inlineCredentials(text: string): string[] {
  return [...text.matchAll(INLINE_ENTRY)]
    .map(([, double, single, plain]) => double ?? single ?? plain!)
    .filter((it) => !NOT_A_LITERAL.test(it) && !/^(true|false|null)$/.test(it));
}
