import { immutable, type Refusals, type TransitionRule, type TransitionRules } from './transition.ts';

/** Follows ValidateServiceUpdate. */
const service: TransitionRule = (object) => {
  const spec = object.at('spec');
  const [type, address] = [spec.at('type'), spec.at('clusterIP')];
  if (type.from === 'ExternalName' || type.to === 'ExternalName') return undefined;
  const staysBalancer = type.from === 'LoadBalancer' && !type.changed;
  const staysLocal = spec.at('externalTrafficPolicy').to === 'Local' && !spec.at('externalTrafficPolicy').changed;
  // A second address and family may come and go, but not change.
  const kept = (list: string): Refusals =>
    spec.at(list).children.map((item) => item.to !== undefined && item.immutableOnceSet());
  return [
    address.immutableOnceSet() || kept('clusterIPs'),
    address.to !== 'None' && kept('ipFamilies'),
    staysBalancer && spec.at('loadBalancerClass').immutable('it is immutable while the type is LoadBalancer'),
    staysBalancer && staysLocal && spec.at('healthCheckNodePort').immutableOnceSet(),
  ];
};

const route: TransitionRule = (object) => {
  const policy = object.at('spec', 'wildcardPolicy');
  return (policy.from ?? 'None') !== (policy.to ?? 'None') && policy.immutable();
};

export const NETWORK: TransitionRules = {
  Service: service,
  'EndpointSlice.discovery.k8s.io': immutable('addressType'),
  'IngressClass.networking.k8s.io': immutable('spec.controller'),
  'IPAddress.networking.k8s.io': immutable('spec.parentRef'),
  'ServiceCIDR.networking.k8s.io': (object) => object.at('spec', 'cidrs').children.map((it) => it.immutableOnceSet()),
  'Route.route.openshift.io': route,
};
