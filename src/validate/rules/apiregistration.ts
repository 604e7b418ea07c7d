import { between, forbidden, required } from './checks.ts';
import type { Field } from './field.ts';
import { dnsSubdomain, letterFirstLabel, named } from './names.ts';
import type { Outcome, Rule } from './rule.ts';

function identity(service: Field): Outcome {
  const [name, spec] = [service.at('metadata', 'name'), service.at('spec')];
  const [group, version] = [spec.at('group'), spec.at('version')];
  if (!version.isSet || (!group.isSet && version.text !== 'v1')) return required('group', 'version')(spec);
  const expected = `${version.text}.${group.text}`;
  return [
    named(dnsSubdomain)(group),
    named(letterFirstLabel)(version),
    name.text !== expected && name.problem('an APIService is named after its version and group', `name it ${expected}`),
  ];
}

function backend(spec: Field): Outcome {
  const [service, caBundle, insecure] = [spec.at('service'), spec.at('caBundle'), spec.at('insecureSkipTLSVerify')];
  if (!service.isSet) return [caBundle, insecure].map(forbidden('without a service'));
  return [
    required('namespace', 'name')(service),
    between(1, 65535)(service.at('port')),
    caBundle.isSet && forbidden('beside caBundle', 'keep one of them')(insecure),
  ];
}

export const APIREGISTRATION_RULES: readonly Rule[] = [
  {
    id: 'apiservice-name',
    checks: { 'apiregistration.v1.APIService': identity },
  },
  {
    id: 'apiservice-priority',
    checks: {
      'apiregistration.v1.APIServiceSpec groupPriorityMinimum': between(1, 20000),
      'apiregistration.v1.APIServiceSpec versionPriority': between(1, 1000),
    },
  },
  {
    id: 'apiservice-backend',
    checks: { 'apiregistration.v1.APIServiceSpec': backend },
  },
];
