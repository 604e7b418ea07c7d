import { dirname } from 'node:path';
import { diskTree } from '../../src/files/disk.ts';
import { SourceText } from '../../src/files/source-text.ts';
import { Masker } from '../../src/secrets/masker.ts';
import { binary } from './binaries.js';
import { scratch } from './scratch.js';

/** Options under which the pipeline finds the real helm or kustomize, and no other program of that name. */
export function withTool(name, options) {
  return { variables: { PATH: dirname(binary(name)) }, ...options };
}

/** Where an Application names its source. */
export const AT = { source: new SourceText('application.yaml', 'source'), start: 0, end: 6 };

/** What a source needs when no app file names it. */
export function toolContext(name, more) {
  return withTool(name, { masker: new Masker(), ...more });
}

export function treeOf(files) {
  const folder = scratch(files);
  return diskTree(folder, folder);
}

export function chartYaml(name, rest = '') {
  return `apiVersion: v2\nname: ${name}\nversion: 1.0.0\n${rest}`;
}

/** A chart whose one object shows what it was given. */
export function echoChart(folder, name, metadata) {
  return {
    [`${folder}/Chart.yaml`]: chartYaml(name, metadata),
    [`${folder}/templates/echo.yaml`]: `apiVersion: example.com/v1
kind: Echo
metadata:
  name: {{ .Release.Name }}-{{ .Chart.Name }}
spec: {{ toJson .Values }}
`,
  };
}
