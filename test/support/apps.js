import { InputError, render } from '../../src/index.ts';
import { scratch, text } from './scratch.js';

/** A template that shows its values: `valuesOf` reads them back. */
export const ECHO = {
  'echo/values.schema.yaml': text`
    type: object
    properties:
      name: {type: string, default: world}
      replicas: {type: integer, default: 1}
      ratio: {type: number}
      debug: {type: boolean}
      port: {type: [integer, string]}
      password: {type: string, writeOnly: true}
      args: {type: array, items: {type: string}}
      labels: {type: object, additionalProperties: {type: string}}
      anything: {}
  `,
  'echo/echo.yaml.hbs': text`
    apiVersion: example.com/v1
    kind: Echo
    metadata:
      name: {{component}}
    spec: {{values}}
  `,
};

export async function valuesOf(files, options) {
  const { objects } = await render({ cwd: scratch({ ...ECHO, ...files }), ...options });
  return objects[0].spec;
}

/** The findings that stop a render, each as `file:line:column rule: message (hint)`. */
export async function errorsOf(files, options) {
  try {
    await render({ cwd: scratch({ ...ECHO, ...files }), ...options });
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return error.findings.map(
      (it) => `${it.file}:${it.line}:${it.column} ${it.rule}: ${it.message}${it.hint ? ` (${it.hint})` : ''}`,
    );
  }
  throw new Error('the render succeeded');
}

/** An app file whose one component, `web`, is the echo template with these values, followed by `rest`. */
export function echoApp(values = '{}', rest = '') {
  return `version: 1\ncomponents:\n  web:\n    template: ./echo\n    values: ${values}\n${rest}`;
}
