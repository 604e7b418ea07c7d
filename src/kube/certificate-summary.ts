import type { Json } from '../util/json.ts';
import { parseCertificates } from './pem.ts';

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

export function certificateLine({ subject, expires, fingerprint }: CertificateSummary): string {
  return `certificate ${subject}, expires ${expires.slice(0, 10)}, SHA-256 ${fingerprint.slice(0, 12)}`;
}
