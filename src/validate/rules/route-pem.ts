// OpenShift stores any text as a certificate. Its router parses it later, and refuses to serve the Route.
import type { X509Certificate } from 'node:crypto';
import { parseCertificates, parsePem, parsePrivateKey } from '../../kube/pem.ts';
import { isEmpty } from './checks.ts';
import type { Field } from './field.ts';
import type { Violations } from './rule.ts';

const REFUSED = 'so the router will refuse the route';

export function pemFields(tls: Field): Violations {
  const fields = ['certificate', 'caCertificate', 'destinationCACertificate'].map((key) => tls.at(key));
  return [
    fields.map(
      (it) =>
        !isEmpty(it) &&
        !firstCertificate(it) &&
        it.keyProblem(`${it.name} holds no PEM certificate, ${REFUSED}`, 'give the PEM text itself, not its base64'),
    ),
    keyPair(tls.at('certificate'), tls.at('key')),
  ];
}

function keyPair(certificate: Field, key: Field): Violations {
  const leaf = firstCertificate(certificate);
  if (!leaf) return undefined;
  const privateKey = parsePrivateKey(key.text || certificate.text);
  if (!privateKey) return certificate.keyProblem(`certificate has no PEM private key, ${REFUSED}`, 'set key');
  return (
    !leaf.checkPrivateKey(privateKey) &&
    certificate.keyProblem(
      `the key is not that of the first certificate, ${REFUSED}`,
      "put the host's own certificate first",
    )
  );
}

/** A private key may share the field. */
function firstCertificate({ text }: Field): X509Certificate | undefined {
  const blocks = parsePem(text)?.filter(({ label }) => !/PRIVATE KEY$|^EC PARAMETERS$/.test(label)) ?? [];
  return parseCertificates(blocks.map((block) => block.text).join('\n'))?.[0];
}
