// Upstream: ValidateAPIService.
import { between, forbidden, required } from './checks.ts';
import type { Field } from './field.ts';
import { dnsSubdomain, dns1035Label, validName } from './names.ts';
import { on, rule, type Violations, type Rule } from './rule.ts';

function identity(service: Field): Violations {
  const [name, spec] = [service.at('metadata', 'name'), service.at('spec')];
  const [group, version] = [spec.at('group'), spec.at('version')];
  if (!version.isSet || (!group.isSet && version.text !== 'v1')) return required('group', 'version')(spec);
  const expected = `${version.text}.${group.text}`;
  return [
    validName(dnsSubdomain)(group),
    validName(dns1035Label)(version),
    name.text !== expected && name.problem('an APIService is named after its version and group', `name it ${expected}`),
  ];
}

function backend(spec: Field): Violations {
  const [service, caBundle, insecure] = [spec.at('service'), spec.at('caBundle'), spec.at('insecureSkipTLSVerify')];
  if (!service.isSet) return [caBundle, insecure].map(forbidden('without a service'));
  return [
    required('namespace', 'name')(service),
    between(1, 65535)(service.at('port')),
    caBundle.isSet && forbidden('beside caBundle', 'keep one of them')(insecure),
  ];
}

export const APIREGISTRATION_RULES: Rule[] = [
  rule('apiservice-name', [on('apiregistration.v1.APIService', identity)]),
  rule('apiservice-priority', [
    on('apiregistration.v1.APIServiceSpec groupPriorityMinimum', between(1, 20000)),
    on('apiregistration.v1.APIServiceSpec versionPriority', between(1, 1000)),
  ]),
  rule('apiservice-backend', [on('apiregistration.v1.APIServiceSpec', backend)]),
];
