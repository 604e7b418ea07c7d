// Upstream: validatePodDNSConfig and ValidateHostAliases.
import { ipAddress } from '../addresses.ts';
import { isEmpty, required } from '../checks.ts';
import type { Field } from '../field.ts';
import { dnsLabel, dnsSubdomain, validName } from '../names.ts';
import { fields, on, rule, type Violations, type Rule } from '../rule.ts';

export const DNS_RULES: Rule[] = [
  rule('pod-hostname', [on(fields('core.v1.PodSpec', ['hostname', 'subdomain']), validName(dnsLabel))]),
  rule('host-alias', [
    on('core.v1.HostAlias', required('ip')),
    on('core.v1.HostAlias ip', ipAddress),
    on('core.v1.HostAlias hostnames[]', validName(dnsSubdomain)),
  ]),
  rule('dns-config', [
    on(
      'core.v1.PodSpec',
      (pod) =>
        pod.at('dnsPolicy').text === 'None' &&
        isEmpty(pod.at('dnsConfig', 'nameservers')) &&
        pod.at('dnsPolicy').problem('dnsPolicy None needs a name server', 'add one to dnsConfig.nameservers'),
    ),
    on('core.v1.PodDNSConfig nameservers', (servers) =>
      servers.items[3]?.problem('a pod can have at most 3 name servers'),
    ),
    on('core.v1.PodDNSConfig nameservers[]', ipAddress),
    on('core.v1.PodDNSConfig searches', (searches) => [
      searches.items[32]?.problem('a pod can have at most 32 search domains'),
      searches.items.map(({ text }) => text).join(' ').length > 2048 &&
        searches.keyProblem('the search domains are longer than 2048 characters together'),
    ]),
    on('core.v1.PodDNSConfig searches[]', searchDomain),
    on('core.v1.PodDNSConfig options[]', required('name')),
  ]),
];

/** From 1.33 a domain may be the root, and may have "_" at the start of a label or inside it. */
function searchDomain(domain: Field): Violations {
  const isRelaxed = domain.context.minor >= 33;
  if (isRelaxed && domain.text === '.') return false;
  return validName((text) => {
    const name = text.replace(/\.$/, '');
    return dnsSubdomain(isRelaxed ? name.replaceAll(/(^|\.)_/g, '$1').replaceAll('_', '-') : name);
  })(domain);
}
