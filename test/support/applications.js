import { execFileSync } from 'node:child_process';
import { parse } from 'yaml';
import { ECHO } from './apps.js';
import { binary } from './binaries.js';
import { scratch, text } from './scratch.js';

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

/** Renders each string and key of `value` as a Go template of its own, as Argo CD does. Helm lends the engine. */
const RENDER = `
{{- define "render" }}
  {{- if kindIs "string" .value }}{{ tpl .value .with | toJson }}
  {{- else if kindIs "slice" .value }}[{{ range .value }}{{ include "render" (dict "value" . "with" $.with) }}, {{ end }}]
  {{- else if kindIs "map" .value }}{ {{ range $key, $value := .value }}
    {{- tpl $key $.with | toJson }}: {{ include "render" (dict "value" $value "with" $.with) }}, {{ end }} }
  {{- else }}{{ toJson .value }}{{ end }}
{{- end }}
rendered:
{{- range (first .Values.generators).list.elements }}
- {{ include "render" (dict "value" (pick $.Values "template" "templatePatch") "with" .) }}
{{- end }}`;

/** The Applications that Argo CD makes of an ApplicationSet with one list generator. */
export function applicationsOf({ apiVersion, metadata: { namespace }, spec }) {
  const chart = scratch({
    'Chart.yaml': { apiVersion: 'v2', name: 'set', version: '1.0.0' },
    'values.yaml': spec,
    'templates/render.yaml': RENDER,
  });
  const { rendered } = parse(execFileSync(binary('helm'), ['template', chart], { env: {}, encoding: 'utf8' }));
  return rendered.map(({ template, templatePatch }) => ({
    apiVersion,
    kind: 'Application',
    metadata: { ...template.metadata, namespace },
    spec: { ...template.spec, ...parse(templatePatch).spec },
  }));
}
