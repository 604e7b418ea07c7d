import { describeLiveReference, type LiveUse } from '../../app/live-reference.ts';
import { warningAt, type Finding } from '../../manifest/finding.ts';
import type { Json } from '../../manifest/json.ts';
import { parseCertificates } from '../../manifest/pem.ts';
import { locationOf } from '../../manifest/sourced.ts';

const NOTICE_MS = 30 * 24 * 60 * 60 * 1000;

export interface CertificateSummary {
  subject: string;
  /** In UTC, as `2031-05-04T10:00:00Z`. */
  expires: string;
  /** SHA-256. A renewed certificate often keeps its subject. */
  fingerprint: string;
}

/** The certificates of a value that is PEM, or base64 of PEM as a `caBundle` is. None for any other value. */
export function certificatesIn(value: Json | undefined): CertificateSummary[] {
  if (typeof value !== 'string') return [];
  const certificates = parseCertificates(value) ?? parseCertificates(Buffer.from(value, 'base64').toString()) ?? [];
  return certificates.map(({ subject, subjectAltName, validTo, fingerprint256 }) => ({
    subject: subject ? subject.replaceAll('\n', ', ') : (subjectAltName ?? '(no subject)'),
    expires: new Date(validTo).toISOString().replace('.000', ''),
    fingerprint: fingerprint256.replaceAll(':', '').toLowerCase(),
  }));
}

export function expiryWarnings(value: Json, { reference, at }: LiveUse, now: Date): Finding[] {
  return certificatesIn(value).flatMap(({ subject, expires }) => {
    const left = Date.parse(expires) - now.getTime();
    if (left > NOTICE_MS) return [];
    const when = `${left < 0 ? 'expired' : 'expires'} on ${expires.slice(0, 10)}`;
    const message = `the certificate ${subject} in ${describeLiveReference(reference)} ${when}`;
    return warningAt(locationOf(at), 'certificate-expiry', message, 'renew it in the cluster, then run keelson lock');
  });
}
