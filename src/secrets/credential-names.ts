// The names that mark a value as a credential.

/** The endings of names that mark a value as a credential. `bypass`, `proxy_pass` and `maxTokens` do not. */
export const CREDENTIAL = `(?:${[
  'passwords?|passwd|passphrase|(?<!by|com|sur|(?:proxy|cgi|wsgi|grpc)_)pass|pwd',
  'token|(?:(?<![\\w-])|(?:auth|api|access|bearer)[-_]?)tokens',
  '(?:api|access|secret|private|encryption|signing|master|licen[cs]e)[-_]?keys?|secret_key_base',
  '(?:client|api|app|webhook|jwt|cookie|session|signing|hmac|shared)[-_]?secret',
  // As Java's properties spell them. `existingSecret.key` is only a name.
  String.raw`(?<![a-z])(?:(?:api|access|secret|private|encryption|signing)\.key|(?:client|api|jwt)\.secret)`,
].join('|')})`;
const CREDENTIAL_KEY = new RegExp(
  String.raw`${CREDENTIAL}(_?\d{1,2}|\[\d+\]|\.value)?$|passwords\.(?!existing)[\w-]+$`,
  'i',
);
export const AUTHORIZATION_KEY = /authorization$/i;
/** A template, a variable, a reference to one of Argo CD's Secrets, or a placeholder for a plugin. */
export const NOT_A_LITERAL = /^(\$[({].*[)}]|\$[A-Z_][A-Z\d_]*|\$[\w-]+[.:][\w.:-]+|<.*>)$|\{\{[^{}]*\}\}|^\{\{/;
/** A variable with a literal to fall back to, as Spring and the shell write it. */
export const WITH_FALLBACK = /^\$\{(?:[A-Z_][A-Z\d_]*|[\w-]+\.[\w.-]+):-?([^${}]{8,1024})\}$/;

/** In camel case, a capital tells `standbyPass` from `bypass`. Characters of no width do not count. */
export function isCredentialName(name: string): boolean {
  return CREDENTIAL_KEY.test(name.replace(/\p{Cf}/gu, '')) || /[a-z]Pass$/.test(name);
}
