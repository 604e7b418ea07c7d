import type { X509Certificate } from 'node:crypto';

/** The object identifiers, in DER, of the signature algorithms that rest on MD2, MD5 or SHA-1. */
const WEAK_ALGORITHMS = new Set([
  '2a864886f70d010102', // md2WithRSAEncryption
  '2a864886f70d010104', // md5WithRSAEncryption
  '2a864886f70d010105', // sha1WithRSAEncryption
  '2b0e03021d', // sha1WithRSASignature
  '2a8648ce380403', // dsa-with-sha1
  '2a8648ce3d0401', // ecdsa-with-SHA1
]);

/** Whether the first certificate is one of `roots`, or leads to one through the others. Dates play no part. */
export function chainVerifies([leaf, ...others]: X509Certificate[], roots: X509Certificate[]): boolean {
  // A set's iterator also visits what is added on the way.
  const reached = new Set([leaf!]);
  for (const certificate of reached) {
    if (roots.some((root) => root.raw.equals(certificate.raw) || isSignedBy(certificate, root))) return true;
    for (const other of others) if (isSignedBy(certificate, other)) reached.add(other);
  }
  return false;
}

/** A root is trusted for where it comes from, so its own signature does not count. */
export function hasWeakSignature(certificate: X509Certificate): boolean {
  return WEAK_ALGORITHMS.has(signatureAlgorithm(certificate.raw)) && certificate.issuer !== certificate.subject;
}

function isSignedBy(certificate: X509Certificate, issuer: X509Certificate): boolean {
  return issuer.ca && certificate.checkIssued(issuer) && certificate.verify(issuer.publicKey);
}

/** Node 20 does not expose it. A certificate is a sequence of the signed part, the algorithm and the signature. */
function signatureAlgorithm(der: Buffer): string {
  const signed = contentAt(der, contentAt(der, 0).start);
  const identifier = contentAt(der, contentAt(der, signed.end).start);
  return der.toString('hex', identifier.start, identifier.end);
}

/** Where the content of the DER element at `offset` lies. A long length is preceded by the count of its bytes. */
function contentAt(der: Buffer, offset: number): { start: number; end: number } {
  const first = der[offset + 1]!;
  const lengthBytes = first > 0x80 ? first - 0x80 : 0;
  const start = offset + 2 + lengthBytes;
  return { start, end: start + (lengthBytes > 0 ? der.readUIntBE(offset + 2, lengthBytes) : first) };
}
