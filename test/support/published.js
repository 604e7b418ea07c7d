import { text } from './scratch.js';

/** A repository of templates. `web` takes its labels from a partial that it shares with `worker`. */
export const templates = (colour) => ({
  'common/_labels.hbs': 'labels:\n  {{> team}}\n',
  'common/_team.hbs': 'team: platform\n',
  'common/_unused.hbs': 'never: called\n',
  ...template('web', colour),
  ...template('worker', colour),
});

export const template = (name, colour, labels = '{{> ../common/labels}}') => ({
  [`${name}/values.schema.yaml`]: `type: object\nproperties:\n  colour: {type: string, default: ${colour}}\n`,
  [`${name}/config.yaml.hbs`]: text`
    apiVersion: v1
    kind: ConfigMap
    metadata:
      name: {{component}}
      ${labels}
    data:
      colour: {{values.colour}}
  `,
});

export const chart = (version, colour, folder = '.') => ({
  [`${folder}/Chart.yaml`]: `apiVersion: v2\nname: cache\nversion: ${version}\n`,
  [`${folder}/values.yaml`]: `colour: ${colour}\n`,
  [`${folder}/templates/config.yaml`]: text`
    apiVersion: v1
    kind: ConfigMap
    metadata:
      name: {{ .Release.Name }}
    data:
      colour: {{ .Values.colour }}
  `,
});

export const appOf = (components, more) => ({
  version: 1,
  namespace: 'shop',
  kubeVersion: '1.34',
  components,
  ...more,
});
