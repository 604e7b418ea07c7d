// The authorities that kubectl trusts where a kubeconfig names none: `loadSystemRoots` in Go's crypto/x509.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { platform } from 'node:os';
import { delimiter, join } from 'node:path';
import tls from 'node:tls';
import type { Variables } from '../files/variables.ts';

const BUNDLES = [
  '/etc/ssl/certs/ca-certificates.crt',
  '/etc/pki/tls/certs/ca-bundle.crt',
  '/etc/ssl/ca-bundle.pem',
  '/etc/pki/tls/cacert.pem',
  '/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem',
  '/etc/ssl/cert.pem',
];
const FOLDERS = ['/etc/ssl/certs', '/etc/pki/tls/certs'];

export function systemRoots({ SSL_CERT_FILE, SSL_CERT_DIR, NODE_EXTRA_CA_CERTS }: Variables): string[] {
  const folders = SSL_CERT_DIR ? SSL_CERT_DIR.split(delimiter) : FOLDERS;
  const files = [
    SSL_CERT_FILE || BUNDLES.find((file) => existsSync(file)),
    ...folders.flatMap((folder) => ifReadable(() => readdirSync(folder)).map((name) => join(folder, name))),
  ];
  const roots = files.flatMap(certificatesIn);
  // An image without a store, such as node:slim, still has Node's own.
  const builtIn = roots.length === 0 && !SSL_CERT_FILE && !SSL_CERT_DIR ? tls.rootCertificates : [];
  // The stores of macOS and Windows are not files. Node reads them from 22.15 on.
  const { getCACertificates } = tls as { getCACertificates?: (store: string) => string[] };
  const native = platform() === 'linux' ? [] : (getCACertificates?.('system') ?? []);
  return [...new Set([...roots, ...builtIn, ...native, ...certificatesIn(NODE_EXTRA_CA_CERTS)])];
}

function certificatesIn(file: string | undefined): string[] {
  const pem = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;
  return file ? ifReadable(() => readFileSync(file, 'latin1').match(pem) ?? []) : [];
}

/** Go also skips what it cannot read. A missing authority shows as a certificate that cannot be trusted. */
function ifReadable(read: () => string[]): string[] {
  try {
    return read();
  } catch {
    return [];
  }
}
