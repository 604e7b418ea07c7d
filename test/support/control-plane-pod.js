// Stands in for cert-manager and the kubelet, so that a rendered control plane can run as processes on loopback.
import { join } from 'node:path';
import { binary } from './binaries.js';
import { makeCa, makeCertificate } from './pki.js';
import { scratch, writeFiles } from './scratch.js';

const USAGES = { 'server auth': 'serverAuth', 'client auth': 'clientAuth' };

/** Issues the rendered Certificates as they ask. Gives each by the name of its Secret. */
export function issueCertificates(objects) {
  const ofKind = (kind) => objects.filter((it) => it.kind === kind);
  const signers = new Map(ofKind('Issuer').map(({ metadata, spec }) => [metadata.name, spec.ca?.secretName]));
  const specs = ofKind('Certificate').map((it) => it.spec);
  const issued = {};
  for (const spec of specs.toSorted((a, b) => Number(b.isCA ?? false) - Number(a.isCA ?? false))) {
    const groups = (spec.subject?.organizations ?? []).map((it) => `/O=${it}`);
    issued[spec.secretName] = (spec.isCA ? makeCa : makeCertificate)({
      subject: `${groups.join('')}/CN=${spec.commonName}`,
      issuer: issued[signers.get(spec.issuerRef.name)],
      sans: [...(spec.dnsNames ?? []), ...(spec.ipAddresses ?? [])],
      usages: spec.usages.flatMap((usage) => USAGES[usage] ?? []),
    });
  }
  return issued;
}

/**
 * A container's command line. Its mounts are written below a folder of its own, and every path to them,
 * in arguments and in ConfigMaps, is moved there. `secrets` holds each Secret's keys.
 */
export function commandOf({ container, pod, find }, name, secrets) {
  const { command, args, volumeMounts } = container(name);
  const root = scratch();
  const move = (text) => volumeMounts.reduce((it, { mountPath }) => it.replaceAll(mountPath, root + mountPath), text);
  for (const mount of volumeMounts) {
    const sources = pod.volumes.find((it) => it.name === mount.name).projected?.sources ?? [];
    const files = sources.flatMap(({ secret, configMap }) =>
      secret
        ? secret.items.map(({ key, path }) => [path, secrets[secret.name][key]])
        : configMap.items.map(({ key, path }) => [path, move(find('ConfigMap', configMap.name).data[key])]),
    );
    writeFiles(join(root, mount.mountPath), Object.fromEntries(files));
  }
  return [binary(command[0]), ...args.map(move)];
}
