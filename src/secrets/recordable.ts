// A lock is committed, so whatever enters it is public for good.
import { createPrivateKey } from 'node:crypto';
import { parseCertificates } from '../kube/pem.ts';
import type { Json } from '../util/json.ts';
import { urlPasswordsIn } from './credentials.ts';

const KEY_MARKER = /PRIVATE KEY|PuTTY-User-Key-File/;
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
  if (typeof value === 'object' && value !== null) return Object.values(value).some(holdsUrlPassword);
  return typeof value === 'string' && urlPasswordsIn(value).length > 0;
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
