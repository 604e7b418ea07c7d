// OpenShift's Route. Its API server knows more rules than its CRD does, and these apply with or without the CRD.
import { between, forbidden, isEmpty, maxItems, oneOf, required, unique } from './checks.ts';
import type { Field } from './field.ts';
import { dnsLabel, dnsSubdomain, validName, type NameValidator } from './names.ts';
import { on, rule, type Violations, type Rule } from './rule.ts';

const ROUTE = 'Route.route.openshift.io';
const ANY_HOST = 'route.openshift.io/allow-non-dns-compliant-host';
const RESERVED_HEADERS = ['strict-transport-security', 'proxy', 'cookie', 'set-cookie'];
const TIMEOUTS = ['timeout', 'timeout-tunnel'].map((name) => `haproxy.router.openshift.io/${name}`);

const hostName: NameValidator = (text) =>
  dnsSubdomain(text) ?? (text.split('.').some(dnsLabel) ? 'has a part of more than 63 characters' : undefined);

function host(route: Field): Violations {
  const [name, subdomain, metadata] = [route.at('spec', 'host'), route.at('spec', 'subdomain'), route.at('metadata')];
  const generated = `${metadata.at('name').text}-${metadata.at('namespace').text}`;
  const isExempt = metadata.at('annotations', ANY_HOST).text === 'true';
  return [
    !isEmpty(name) && validName(isExempt ? dnsSubdomain : hostName)(name),
    !isEmpty(subdomain) && validName(hostName)(subdomain),
    !isEmpty(name) && !isEmpty(subdomain) && subdomain.warning('subdomain is ignored beside host', 'keep one of them'),
    isEmpty(name) &&
      route.at('spec', 'wildcardPolicy').text === 'Subdomain' &&
      name.problem('a wildcard route needs a host'),
    isEmpty(name) &&
      isEmpty(subdomain) &&
      !isExempt &&
      generated.length > 63 &&
      metadata
        .at('name')
        .warning(`the generated host would start with ${generated}, which is over 63 characters`, 'set spec.host'),
  ];
}

/** OpenShift lowers the case of a termination, and takes none for edge unless there is a destination CA. */
function terminationOf(spec: Field): string {
  const tls = spec.at('tls');
  const written = tls.at('termination').text.replace(/^[EPR]/, (letter) => letter.toLowerCase());
  return written || (tls.isSet && isEmpty(tls.at('destinationCACertificate')) ? 'edge' : '');
}

function path(it: Field): Violations {
  if (isEmpty(it)) return undefined;
  if (terminationOf(it.parent!) === 'passthrough') return forbidden('with passthrough termination')(it);
  if (!it.text.startsWith('/')) return it.problem('path must start with "/"', `write /${it.text}`);
  return /[ #]/.test(it.text) && it.problem('path cannot hold a space or "#"', 'percent-encode it');
}

function backend(it: Field): Violations {
  return [
    required('name')(it),
    !isEmpty(it.at('kind')) && oneOf('Service')(it.at('kind')),
    between(0, 256)(it.at('weight')),
  ];
}

function tls(it: Field): Violations {
  const termination = terminationOf(it.parent!);
  const [policy, external] = [it.at('insecureEdgeTerminationPolicy'), it.at('externalCertificate')];
  const without = (...keys: string[]): Violations =>
    keys.map((key) => forbidden(`with ${termination} termination`)(it.at(key)));
  const isPassthrough = termination === 'passthrough';
  return [
    !['edge', 'reencrypt', 'passthrough'].includes(termination) &&
      it.at('termination').problem('termination must be edge, reencrypt or passthrough'),
    termination === 'edge' && without('destinationCACertificate'),
    isPassthrough && without('certificate', 'key', 'caCertificate', 'destinationCACertificate'),
    !isEmpty(policy) && oneOf('None', 'Redirect', ...(isPassthrough ? [] : ['Allow']))(policy),
    !isEmpty(external.at('name')) &&
      (isPassthrough
        ? without('externalCertificate')
        : forbidden('beside externalCertificate', 'keep one of them')(it.at('certificate'))),
  ];
}

function headerActions(list: Field): Violations {
  return [unique('name')(list), maxItems(20)(list), list.items.map(headerAction)];
}

function headerAction(header: Field): Violations {
  const [name, action] = [header.at('name'), header.at('action')];
  const value = action.at('set', 'value');
  return [
    !/^[-!#$%&'*+.\w^`|~]{1,255}$/.test(name.text) &&
      name.problem('name must be a header name of at most 255 characters'),
    RESERVED_HEADERS.includes(name.text.toLowerCase()) && name.problem(`a route cannot change the header ${name.text}`),
    required('type')(action),
    oneOf('Set', 'Delete')(action.at('type')),
    action.at('type').text === 'Set'
      ? required('value')(action.at('set'))
      : forbidden('unless type is Set')(action.at('set')),
    value.text.length > 16384 && value.problem('value is longer than 16384 characters'),
  ];
}

function timeout(it: Field): Violations {
  return (
    typeof it.value === 'string' &&
    !/^[1-9]\d*(us|ms|s|m|h|d)?$/.test(it.text) &&
    it.problem(
      `the router ignores the timeout ${JSON.stringify(it.text)}`,
      'write one whole number and one unit, such as 90m',
    )
  );
}

export const ROUTE_RULES: Rule[] = [
  rule('route-host', [
    on(ROUTE, host),
    on(`${ROUTE} spec.wildcardPolicy`, (it) => !isEmpty(it) && oneOf('None', 'Subdomain')(it)),
  ]),
  rule('route-path', [on(`${ROUTE} spec.path`, path)]),
  rule('route-backend', [
    on(ROUTE, (route) => backend(route.at('spec', 'to'))),
    on(`${ROUTE} spec.alternateBackends`, (list) => [list.items.map(backend), maxItems(3)(list)]),
    on(
      `${ROUTE} spec.port`,
      (port) =>
        !port.at('targetPort').value &&
        port.at('targetPort').problem('targetPort must be the name or number of a port'),
    ),
  ]),
  rule('route-tls', [on(`${ROUTE} spec.tls`, tls)]),
  rule('route-headers', [
    on(
      `${ROUTE} spec.httpHeaders`,
      (it) => terminationOf(it.parent!) === 'passthrough' && forbidden('with passthrough termination')(it),
    ),
    on([`${ROUTE} spec.httpHeaders.actions.request`, `${ROUTE} spec.httpHeaders.actions.response`], headerActions),
  ]),
  rule(
    'route-timeout',
    [on(`${ROUTE} metadata.annotations`, (annotations) => TIMEOUTS.map((key) => timeout(annotations.at(key))))],
    { severity: 'warning' },
  ),
  rule('route-pem', [], {
    severity: 'warning',
    deferred: {
      kinds: [ROUTE],
      load: async () => [on(`${ROUTE} spec.tls`, (await import('./route-pem.ts')).pemFields)],
    },
  }),
];
