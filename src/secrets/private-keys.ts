import { spanOf, type TextSpan } from './search.ts';

/** PEM, also with a plus for each space, PuTTY's format and age's. */
const PRIVATE_KEY =
  /(?:-----BEGIN[A-Z0-9 +]{1,21}PRIVATE[ +]KEY|PuTTY-User-Key-File-)[^]*?(?:-----END[A-Z0-9 +]{1,33}-----|$)|AGE-SECRET-KEY-1\w+/g;
/** The private members of a JSON Web Key. */
const PRIVATE_JWK = /(?<="(?:d|p|q|dp|dq|qi)": ?")[\w-]{43,}/g;
/** How PKCS #1, PKCS #8 and SEC 1 begin: a sequence, and then its version. */
export const DER_PRIVATE_KEY = /^0[^]{1,3}\cB\cA[\0\cA][0\cB\cD]/;

export function privateKeysIn(text: string): TextSpan[] {
  return [...text.matchAll(PRIVATE_KEY), ...(text.includes('"kty"') ? text.matchAll(PRIVATE_JWK) : [])].map(spanOf);
}
