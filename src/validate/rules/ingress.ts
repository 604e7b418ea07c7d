// Upstream: ValidateIngressCreate and ValidateIngressClass.
import { addressIn } from './addresses.ts';
import { all, between, exactlyOne, forbidden, oneOf, required } from './checks.ts';
import {
  dnsLabel,
  dnsSubdomain,
  domainPrefixedPath,
  dns1035Label,
  validName,
  pathSegment,
  portName,
  withMaxLength,
} from './names.ts';
import { on, rule, type Check, type Rule } from './rule.ts';

const V1 = 'networking.v1';
const CLASS_ANNOTATION = 'kubernetes.io/ingress.class';

const hostName = validName(
  withMaxLength(253, (host) => {
    const domain = host.replace(/^\*\./, '');
    return domain.includes('*')
      ? 'can have "*" only as its whole first part, as *.example.com has'
      : dnsSubdomain(domain);
  }),
);

const validPath: Check = (route) => {
  const path = route.at('path');
  const isLiteral = ['Exact', 'Prefix'].includes(route.at('pathType').text);
  if (!path.text.startsWith('/'))
    return (isLiteral || path.isSet) && path.problem('path must start with "/"', `write /${path.text}`);
  const [unclean] = /\/\/|\/\.\.?(?:\/|$)|%2[fF]/.exec(path.text) ?? [];
  return isLiteral && unclean !== undefined && path.problem(`an Exact or Prefix path cannot hold "${unclean}"`);
};

const objectReference: Check = (reference) =>
  reference.isSet && [
    required('kind', 'name')(reference),
    validName(dnsSubdomain)(reference.at('apiGroup')),
    validName(pathSegment)(reference.at('kind')),
    validName(pathSegment)(reference.at('name')),
  ];

const oneClass: Check = (ingress) => {
  const [annotation, name] = [
    ingress.at('metadata', 'annotations', CLASS_ANNOTATION),
    ingress.at('spec', 'ingressClassName'),
  ];
  return (
    annotation.isSet &&
    name.isSet &&
    annotation.text !== name.text &&
    annotation.problem(`${CLASS_ANNOTATION} must agree with ingressClassName (${name.text})`, 'remove the annotation')
  );
};

const scopedParameters: Check = (parameters) => {
  const [scope, namespace] = [parameters.at('scope'), parameters.at('namespace')];
  if (scope.text === 'Namespace') return required('namespace')(parameters);
  if (scope.text === 'Cluster') return forbidden('when scope is Cluster', 'set scope: Namespace')(namespace);
  return oneOf('Cluster', 'Namespace')(scope);
};

export const INGRESS_RULES: Rule[] = [
  rule('ingress-backend', [
    on(
      `${V1}.Ingress`,
      (ingress) =>
        !ingress.at('spec', 'rules').isSet &&
        !ingress.at('spec', 'defaultBackend').isSet &&
        ingress.at('spec').problem('an Ingress needs rules or a defaultBackend'),
    ),
    on(`${V1}.HTTPIngressPath`, required('backend')),
    on(`${V1}.IngressBackend`, exactlyOne('service', 'resource')),
    on(`${V1}.IngressBackend resource`, objectReference),
    on(
      `${V1}.IngressServiceBackend`,
      all(required('name'), (service) => exactlyOne('number', 'name')(service.at('port'))),
    ),
    on(`${V1}.IngressServiceBackend name`, validName(dns1035Label)),
    on(`${V1}.ServiceBackendPort name`, validName(portName)),
    on(`${V1}.ServiceBackendPort number`, between(1, 65_535)),
  ]),
  rule('ingress-host', [
    on(`${V1}.IngressRule host`, (host) =>
      addressIn(host)
        ? host.problem('host must be a DNS name, not an IP address', 'remove it to match every host')
        : hostName(host),
    ),
    on(`${V1}.IngressTLS hosts[]`, hostName),
  ]),
  rule('ingress-path', [on(`${V1}.HTTPIngressRuleValue`, required('paths')), on(`${V1}.HTTPIngressPath`, validPath)]),
  rule('ingress-secret', [on(`${V1}.IngressTLS secretName`, validName(dnsSubdomain))]),
  rule('ingress-class', [
    on(`${V1}.Ingress`, oneClass),
    on(`${V1}.IngressSpec ingressClassName`, validName(dnsSubdomain)),
    on(`${V1}.IngressClass`, (ingressClass) => required('controller')(ingressClass.at('spec'))),
    on(`${V1}.IngressClassSpec controller`, validName(withMaxLength(250, domainPrefixedPath))),
    on(`${V1}.IngressClassParametersReference`, all(objectReference, scopedParameters)),
    on(`${V1}.IngressClassParametersReference namespace`, validName(dnsLabel)),
  ]),
];
