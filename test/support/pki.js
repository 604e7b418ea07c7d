// Real certificates, made by openssl. Each function gives `{ cert, key }` as PEM text, and `{ certFile, keyFile }`.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { isIP } from 'node:net';
import { join } from 'node:path';
import { scratch } from './scratch.js';

/** A certificate authority: a root, or an intermediate if it has an `issuer`. */
export function makeCa({ subject = '/CN=test-ca', ...options } = {}) {
  const extensions = ['basicConstraints=critical,CA:TRUE', 'keyUsage=critical,keyCertSign,cRLSign,digitalSignature'];
  return issue({ subject, ...options }, extensions);
}

/**
 * A leaf certificate, self-signed unless it has an `issuer`. `subject` is as `/O=team/CN=ada`, `sans` are DNS names and
 * IP addresses, `usages` are extended key usages, and `days: 0` makes one that has expired.
 */
export function makeCertificate({ subject = '/CN=test', sans = [], usages = ['serverAuth'], ...options } = {}) {
  const names = sans.map((name) => `${isIP(name) ? 'IP' : 'DNS'}:${name}`);
  return issue({ subject, ...options }, [
    'basicConstraints=critical,CA:FALSE',
    'keyUsage=critical,digitalSignature',
    ...(usages.length > 0 ? [`extendedKeyUsage=${usages.join(',')}`] : []),
    ...(names.length > 0 ? [`subjectAltName=${names.join(',')}`] : []),
  ]);
}

function issue({ subject, issuer, days = 365, digest = 'sha256' }, extensions) {
  const folder = scratch({ extensions: extensions.join('\n') });
  const openssl = (...args) => execFileSync('openssl', args.flat(), { cwd: folder, stdio: 'pipe' });
  const [certFile, keyFile] = [join(folder, 'tls.crt'), join(folder, 'tls.key')];
  const signer = issuer ? ['-CA', issuer.certFile, '-CAkey', issuer.keyFile, '-CAcreateserial'] : ['-signkey', keyFile];
  openssl('genpkey', ['-algorithm', 'EC', '-pkeyopt', 'ec_paramgen_curve:P-256'], ['-out', keyFile]);
  openssl('req', '-new', ['-key', keyFile], ['-subj', subject], ['-out', 'request']);
  openssl(
    'x509',
    '-req',
    ['-in', 'request'],
    signer,
    `-${digest}`,
    ['-days', `${days}`],
    ['-extfile', 'extensions'],
    ['-out', certFile],
  );
  return { cert: readFileSync(certFile, 'utf8'), key: readFileSync(keyFile, 'utf8'), certFile, keyFile };
}
