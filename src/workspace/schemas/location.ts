// One `--schema-location`, as kubeconform writes it. Upstream: `schemaPath` in its pkg/registry.
import type { Place } from '../../files/repository.ts';
import type { TypeName } from '../../schema/schema.ts';
import { optionError } from '../../util/errors.ts';
import { own } from '../../util/json.ts';
import { didYouMean } from '../../util/suggest.ts';
import type { GivenPaths } from '../paths.ts';

export interface Location {
  /** Absent for a URL. */
  folder?: Place;
  /** URLs, or paths from the folder. */
  templates: readonly string[];
  /** All of the folder is for schemas, so CRDs in it count too. */
  isWhole?: boolean;
}

const CATALOG = '{{.Group}}/{{.ResourceKind}}_{{.ResourceAPIVersion}}.json';
const KUBECONFORM =
  '{{.NormalizedKubernetesVersion}}-standalone{{.StrictSuffix}}/{{.ResourceKind}}{{.KindSuffix}}.json';
/** What kubeconform's converter writes, with and without the group. */
const CONVERTED = ['{{.ResourceKind}}{{.KindSuffix}}.json', '{{.ResourceKind}}_{{.ResourceAPIVersion}}.json'];

const ACTION = /\{\{\s*(.*?)\s*\}\}/g;

export function folderLocation(folder: Place): Location {
  return { folder, isWhole: true, templates: [CATALOG, KUBECONFORM, ...CONVERTED] };
}

export function parseLocation(text: string, paths: GivenPaths): Location {
  const known = Object.keys(variablesOf({ apiVersion: 'v1', kind: 'Pod' }, '1.0'));
  for (const [, name = ''] of text.matchAll(ACTION)) {
    const hint = didYouMean(name, known) ?? `it may hold ${known.join(', ')}`;
    if (!known.includes(name)) throw optionError(`--schema-location: {{${name}}} is not known`, hint);
  }
  const isTemplate = text.endsWith('json');
  const templates = isTemplate ? [text] : [CATALOG, KUBECONFORM].map((it) => `${text.replace(/\/$/, '')}/${it}`);
  if (/^https?:\/\//.test(text)) return { templates };
  if (!text.includes('{{') && paths.isFolder(text)) return folderLocation(paths.folder(text));
  const fixed = text.slice(0, text.split('{{')[0]!.lastIndexOf('/') + 1);
  return { folder: paths.folder(fixed || '.'), templates: templates.map((it) => it.slice(fixed.length)) };
}

/** Each variable's values, in the order in which they are tried. */
function variablesOf({ apiVersion, kind }: TypeName, kubeVersion: string): Record<string, string[]> {
  const [group = '', version = group] = apiVersion.split('/');
  const [, minor, patch = '.0'] = /(\d+\.\d+)(\.\d+)?/.exec(kubeVersion)!;
  return {
    '.Group': [group],
    '.ResourceKind': [kind.toLowerCase()],
    '.ResourceAPIVersion': [version],
    '.KindSuffix': [`-${group.split('.')[0]}-${version}`],
    '.NormalizedKubernetesVersion': [`v${minor}${patch}`, 'master'],
    '.StrictSuffix': ['-strict', ''],
  };
}

/** The files or URLs that may hold a kind's schema. A manifest's text cannot lead anywhere else. */
export function candidatesIn({ templates }: Location, type: TypeName, kubeVersion: string): string[] {
  if (!/^[a-z\d][-a-z\d.]*\/[a-z][-a-z\d]*\/[a-z][-a-z\d]*$/i.test(`${type.apiVersion}/${type.kind}`)) return [];
  const variables = variablesOf(type, kubeVersion);
  const expand = (template: string): string[] => {
    const [action, name] = template.matchAll(ACTION).next().value ?? [];
    return action ? own(variables, name!)!.flatMap((value) => expand(template.replaceAll(action, value))) : [template];
  };
  return templates.flatMap(expand);
}
