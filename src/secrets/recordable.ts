// Locks and editors' schemas are committed, so whatever enters one is public for good.
import { createPrivateKey } from 'node:crypto';
import { parseCertificates } from '../kube/pem.ts';
import { isEqual, type Json, type JsonObject } from '../util/json.ts';
import { urlCredentialsIn } from './url-credentials.ts';
import { Masker } from './masker.ts';
import { privateKeyPartsIn } from './private-keys.ts';

const KEY_MARKER = /PRIVATE KEY|PuTTY-User-Key-File|AGE-SECRET-KEY-1/;
/** The shortest private key, Ed25519's, takes 64 characters. */
const BASE64_RUN = /[A-Za-z\d+/]{64,}(?:\s+[A-Za-z\d+/]+)*/g;

/** Whether the text is certificates and nothing more: nothing between them, and no spare bytes inside their blocks. */
export function isOnlyCertificates(text: string): boolean {
  const rewritten = parseCertificates(text)?.join('');
  return rewritten?.replace(/\s/g, '') === text.replace(/\s/g, '');
}

/** Finds a key as PEM or as base64, at any depth: a kubeconfig holds one as base64 of PEM. */
export function holdsPrivateKey(value: Json): boolean {
  if (typeof value === 'object' && value !== null) return Object.entries(value).some((it) => it.some(holdsPrivateKey));
  if (typeof value !== 'string') return false;
  if (KEY_MARKER.test(value)) return true;
  return (value.match(BASE64_RUN) ?? []).some((run) => {
    const bytes = Buffer.from(run, 'base64');
    return isDerPrivateKey(bytes) || holdsPrivateKey(bytes.toString('latin1'));
  });
}

export function holdsUrlPassword(value: Json): boolean {
  return hasText(value, (text) => urlCredentialsIn(text).length > 0);
}

/** Whether any report would hide a part of it, such as a URL's password. */
export function isAlwaysHidden(value: Json): boolean {
  return holdsSecret(value, {});
}

/** Whether a report on the object that it is from would hide a part of it, such as a Secret held as text. */
export function holdsSecret(value: Json, object: JsonObject): boolean {
  const masker = new Masker();
  masker.addObject(object);
  return !isEqual(masker.value(value), value) || privateKeyPartsIn(value).length > 0;
}

export function holdsWriteOnly(value: Json, masker: Masker): boolean {
  return hasText(value, (text) => masker.countWriteOnly(text) > 0);
}

function hasText(value: Json, isFound: (text: string) => boolean): boolean {
  if (typeof value !== 'object') return isFound(String(value));
  return value !== null && Object.values(value).some((it) => hasText(it, isFound));
}

function isDerPrivateKey(key: Buffer): boolean {
  return (['pkcs8', 'sec1', 'pkcs1'] as const).some((type) => {
    try {
      return createPrivateKey({ key, format: 'der', type, passphrase: '' }).type === 'private';
    } catch {
      return false;
    }
  });
}
