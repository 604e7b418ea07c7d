// The ways into a cluster that an object opens. What its manifest marks as internal is none.
import { groupKindOf, type KubeObject } from '../../kube/object.ts';
import { mapsAt, textAt, textsAt } from '../../util/field-path.ts';
import { own, type Json, type JsonObject } from '../../util/json.ts';

const GATEWAY_API = 'gateway.networking.k8s.io';
const INTERNAL_CLASS = /(^|[^a-z])(internal|private|tailscale|rilb)($|[^a-z])/i;
const INTERNAL_HOST = /\.(local|localhost|internal|svc|lan|home\.arpa)$/;
/** How the cloud providers' annotations end, with the value that keeps a load balancer off the internet. */
const INTERNAL_ANNOTATION =
  /([-/]internal=(?!false).*|[-/](scheme|load-balancer-type|address-type|ip-type)=(internal|intranet|private))$/i;

const ENTRY_POINTS: Record<string, (object: KubeObject) => string[]> = {
  Service: serviceEntries,
  'Ingress.networking.k8s.io': ingressEntries,
  'Route.route.openshift.io': ({ spec }) => hosts([textAt(spec, 'host')], 'a host that the router chooses'),
  [`Gateway.${GATEWAY_API}`]: gatewayEntries,
  [`HTTPRoute.${GATEWAY_API}`]: routeEntries,
  [`GRPCRoute.${GATEWAY_API}`]: routeEntries,
  [`TLSRoute.${GATEWAY_API}`]: routeEntries,
};

export function newEntryPoints(before: KubeObject | undefined, after: KubeObject): string[] {
  const known = new Set(before && entryPointsOf(before));
  return [...new Set([...entryPointsOf(after), ...newNodePorts(before, after)])].filter((it) => !known.has(it));
}

/**
 * Nobody outside knows a node port that the server picks, and a Service that is made with one usually serves an Ingress.
 * So it counts only where a Service had no node ports before.
 */
function newNodePorts(before: KubeObject | undefined, after: KubeObject): string[] {
  if (groupKindOf(after) !== 'Service' || textAt(after, 'spec', 'type') !== 'NodePort') return [];
  const hadNodePorts = ['NodePort', 'LoadBalancer'].includes(textAt(before, 'spec', 'type'));
  const nameOf = ({ port, protocol }: JsonObject): string => describePort(port, protocol);
  const known = hadNodePorts ? mapsAt(before, 'spec', 'ports').map(nameOf) : [];
  return mapsAt(after, 'spec', 'ports')
    .filter((it) => (before && !hadNodePorts) || (typeof it.nodePort === 'number' && it.nodePort > 0))
    .map(nameOf)
    .filter((port) => !known.includes(port))
    .map((port) => `${port} through every node`);
}

function entryPointsOf(object: KubeObject): string[] {
  return own(ENTRY_POINTS, groupKindOf(object))?.(object) ?? [];
}

function serviceEntries(service: KubeObject): string[] {
  const { spec } = service;
  const ports = mapsAt(spec, 'ports').map(({ port, protocol }) => describePort(port, protocol));
  const type = textAt(spec, 'type');
  const ranges = textsAt(spec, 'loadBalancerSourceRanges');
  const isOpen = ranges.length === 0 || ranges.some((range) => range.endsWith('/0'));
  const isBalanced = type === 'LoadBalancer' && isOpen && !isInternal(service, textAt(spec, 'loadBalancerClass'));
  return [
    ...(isBalanced ? ports.map((port) => `${port} on a load balancer`) : []),
    ...textsAt(spec, 'externalIPs').map((address) => `the address ${address}`),
  ];
}

function ingressEntries(ingress: KubeObject): string[] {
  const { spec, metadata } = ingress;
  const className = textAt(spec, 'ingressClassName') || textAt(metadata, 'annotations', 'kubernetes.io/ingress.class');
  if (isInternal(ingress, className)) return [];
  const named = mapsAt(spec, 'rules').map((rule) => textAt(rule, 'host'));
  return hosts(named, 'every host of its ingress controller');
}

function gatewayEntries(gateway: KubeObject): string[] {
  if (isInternal(gateway, textAt(gateway.spec, 'gatewayClassName'))) return [];
  return mapsAt(gateway.spec, 'listeners').flatMap((listener) =>
    hosts([textAt(listener, 'hostname')], 'every host').map((host) => `${describePort(listener.port)} for ${host}`),
  );
}

/** A route whose parent is a Service belongs to a mesh. */
function routeEntries({ spec }: KubeObject): string[] {
  const isPublic = mapsAt(spec, 'parentRefs').some(
    (parent) => parent.kind !== 'Service' && !INTERNAL_CLASS.test(textAt(parent, 'name')),
  );
  return isPublic ? hosts(textsAt(spec, 'hostnames'), 'every host of its gateway') : [];
}

function hosts(names: readonly string[], unnamed: string): string[] {
  if (names.length === 0) return [unnamed];
  return names.filter((name) => !INTERNAL_HOST.test(name)).map((name) => (name ? `the host ${name}` : unnamed));
}

function describePort(port: Json | undefined, protocol?: Json): string {
  return `port ${Number(port)}${protocol === 'UDP' || protocol === 'SCTP' ? `/${protocol}` : ''}`;
}

function isInternal({ metadata }: KubeObject, className: string): boolean {
  const annotations = Object.entries(metadata.annotations ?? {});
  return (
    INTERNAL_CLASS.test(className) || annotations.some(([key, value]) => INTERNAL_ANNOTATION.test(`${key}=${value}`))
  );
}
