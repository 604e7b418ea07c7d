import { isObject, type Json } from '../util/json.ts';
import { spanOf, type TextSpan } from './search.ts';

/** A script that looks for a key quotes the first line alone. */
const NO_BODY_FOLLOWS = String.raw`-{0,5}\\?["'/](?![^]{0,200}?[A-Za-z\d+/]{40}|[^]{0,8000}?-----END)`;
const PEM_START = String.raw`-?----[ ]?BEGIN[A-Z0-9 +]{1,21}PRIVATE[ +]KEY(?!${NO_BODY_FOLLOWS})`;
/** wg takes its keys in any case, and NetworkManager and others part the words. */
const WIREGUARD_ENTRY = String.raw`[Pp](?:rivate|RIVATE|re[Ss]hared|RESHARED)[-_]?[Kk](?:ey|EY)["']?[ \t]{0,40}[=:][ \t]{0,40}["']?`;
/** PEM, also with a plus for each space, and the formats of SSH2, PuTTY, age and WireGuard. */
const PRIVATE_KEY = new RegExp(
  String.raw`(?:${PEM_START}|PuTTY-User-Key-File-)[^]*?(?:---- ?END[A-Z0-9 +]{1,33}-----?|$)|AGE-SECRET-KEY-(?:PQ-)?1\w+|(?=[A-Za-z\d+/]{43}=)(?<=${WIREGUARD_ENTRY}).{44}`,
  'g',
);
/** The private members of a JSON Web Key, and their values in JSON or YAML. */
export const JWK_MEMBERS = ['d', 'p', 'q', 'dp', 'dq', 'qi', 'k'];
const PRIVATE_JWK = new RegExp(
  String.raw`(?=[\w-]{22})(?<=(?<![\w.-])(?:${JWK_MEMBERS.join('|')})["']? {0,8}[:=] {0,8}(?:[>|]-?)?\s{0,80}["']?)[\w-]{22,}`,
  'g',
);
/** PKCS #1, PKCS #8 and SEC 1 begin with a sequence and its version, and OpenSSH's format with its name. */
export const BINARY_PRIVATE_KEY = /^(0[^]{1,3}\cB\cA[\0\cA][0\cB\cD]|openssh-key-v1\0)/;

export function privateKeysIn(text: string): TextSpan[] {
  return [...text.matchAll(PRIVATE_KEY), ...(text.includes('kty') ? text.matchAll(PRIVATE_JWK) : [])].map(spanOf);
}

/** The private keys that no single string holds: a JSON Web Key as a map, and PEM as a list of its lines. */
export function privateKeyPartsIn(value: Json): Json[] {
  if (typeof value !== 'object' || value === null) return [];
  if (isObject(value) && typeof value.kty === 'string') return JWK_MEMBERS.flatMap((name) => value[name] ?? []);
  if (!Array.isArray(value) || !value.every((it) => typeof it === 'string'))
    return Object.values(value).flatMap(privateKeyPartsIn);
  const text = value.join('\n');
  return privateKeysIn(text).flatMap((span) => text.slice(...span).split('\n'));
}
