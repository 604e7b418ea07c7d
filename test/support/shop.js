// An app with a template of its own, for the tests of `test`, `why` and `diff --against-env`.
import { scratch, text } from './scratch.js';

const FILES = {
  'keelson.yaml': text`
    version: 1
    name: shop
    namespace: shop
    components:
      web:
        template: ./web
        values:
          replicas: 3
          labels: {team: a}
    environments:
      staging:
        namespace: shop-staging
      prod:
        extends: staging
        namespace: shop
        components:
          web:
            values:
              replicas: 5
              host: shop.example.com
  `,
  'web/values.yaml': text`
    replicas: 2
    image: web
    tag: "1"
    labels: {}
    args: [--fast]
    host:
    password:
  `,
  'web/values.schema.yaml': 'required: [image]\n',
  'web/_names.hbs': '{{let image=(text values.image ":" values.tag)}}\n',
  'web/web.yaml.hbs': text`
    {{> names}}
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: {{component}}
      labels:
        <<: {{values.labels}}
        app: web
    spec:
      replicas: {{values.replicas}}
      selector: {matchLabels: {app: web} }
      template:
        metadata: {labels: {app: web} }
        spec:
          containers:
            - name: web
              image: {{image}}
              args: {{values.args}}
              imagePullPolicy: {{if (eq values.tag "latest") "Always"}}
    {{#if values.host}}
    ---
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: site}
    data:
      url: https://{{values.host}}/
    {{/if}}
    {{#if values.password}}
    ---
    apiVersion: v1
    kind: Secret
    metadata: {name: login}
    stringData:
      password: {{values.password}}
    {{/if}}
  `,
};

/** A function among `files` edits the file of that name. */
export function shop(files = {}) {
  const edited = Object.entries(files).map(([name, it]) => [name, typeof it === 'function' ? it(FILES[name]) : it]);
  return scratch({ ...FILES, ...Object.fromEntries(edited) });
}
