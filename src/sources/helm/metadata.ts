// What a Chart.yaml or a requirements.yaml says in vain.
import { posix } from 'node:path';
import { warningAt, type Finding } from '../../findings/finding.ts';
import { ignoredDocument, yamlSlips } from '../../kube/slips.ts';
import { didYouMean } from '../../util/suggest.ts';
import { entriesOf, findingFor, locationOf, nodeAt, type Sourced } from '../../yaml/sourced.ts';
import { chartFile, scalarAt, type Chart } from './chart.ts';

/** Those that change the output, and those that are like one that does. */
const FIELDS = ['apiVersion', 'appVersion', 'dependencies', 'kubeVersion', 'version'];
const DEPENDENCY_FIELDS = ['alias', 'condition', 'import-values', 'repository', 'tags', 'version'];
const EXACT_VERSION = /^v?\d+\.\d+\.\d+([-+][\w.+-]+)?$/;

export function metadataWarnings(chart: Chart): Finding[] {
  const { tree, path } = chart.folder;
  const inFile = (name: string, fields: readonly string[]): Finding[] => {
    if (!chart.files.has(posix.join(path, name))) return [];
    const [source, document] = [tree.read(posix.join(path, name)), chartFile(chart, name)];
    return [
      ...yamlSlips(source, { mayBeEmpty: true }),
      ...ignoredDocument(source, 'helm'),
      ...(document ? misspelt(document, fields) : []),
    ];
  };
  return [
    ...inFile('Chart.yaml', FIELDS),
    ...inFile('requirements.yaml', ['dependencies']),
    ...chart.declared.flatMap((it) => [...misspelt(it, DEPENDENCY_FIELDS), ...otherVersion(it, chart)]),
  ];
}

/** helm takes a key in any case. Beside the field that it is like, an unknown one is another tool's. */
function misspelt(map: Sourced, fields: readonly string[]): Finding[] {
  const keys = [...entriesOf(map).keys()];
  const has = (names: readonly string[], name: string): boolean =>
    names.some((it) => it.toLowerCase() === name.toLowerCase());
  const absent = fields.filter((field) => !has(keys, field));
  return keys.flatMap((key) => {
    const hint = has(fields, key) ? undefined : didYouMean(key, absent);
    const message = `helm ignores the field ${key}`;
    return hint ? findingFor(map, { rule: 'helm', severity: 'warning', path: [key], part: 'key', message, hint }) : [];
  });
}

/** Neither helm template nor Argo CD fetches a dependency whose name is in the `charts` folder. */
function otherVersion(dependency: Sourced, { vendored, needsBuild }: Chart): Finding[] {
  const [name, wanted] = [scalarAt(dependency.value, 'name'), scalarAt(dependency.value, 'version')];
  const release = (version: string): string => version.replace(/^v|\+.*/g, '');
  const found = vendored.filter((it) => it.name === name).map(({ version }) => version);
  if (needsBuild || found.length === 0 || !EXACT_VERSION.test(wanted) || found.map(release).includes(release(wanted)))
    return [];
  const message = `this asks for ${name} ${wanted}, but helm renders ${found[0]} from the charts folder`;
  const hint = 'run helm dependency update and commit the charts folder, or correct the version';
  return [warningAt(locationOf(nodeAt(dependency, 'version')!), 'helm', message, hint)];
}
