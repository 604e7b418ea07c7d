import { ECHO } from './apps.js';
import { text } from './scratch.js';

export const REPO = 'https://git.example.com/team/fleet.git';

/** A repository whose app, apps/shop, has two environments and shares files that lie outside its folder. */
export const SHOP = {
  ...Object.fromEntries(Object.entries(ECHO).map(([path, content]) => [`templates/${path}`, content])),
  'fleet/east.yaml': 'name: eastern',
  'fleet/west.yaml': 'name: western',
  'overrides/big.yaml': 'web: {replicas: {$yaml: size.yaml}}',
  'overrides/size.yaml': '9',
  'apps/shop/settings.yaml': {
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name: 'settings', annotations: { 'keelson/ignore': '/data/{{x}}' } },
  },
  'apps/shop/keelson.yaml': text`
    version: 1
    namespace: shop
    components:
      web: {template: ../../templates/echo, values: {$yaml: "../../fleet/\${env}.yaml"}}
      settings: {manifests: [settings.yaml]}
    environments:
      east:
        argocd: {project: retail, destination: {name: east}}
      west:
        namespace: shop-west
        components: {settings: {enabled: false}}
  `,
};
