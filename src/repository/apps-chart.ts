// Argo's argocd-apps chart prints the Applications and ApplicationSets in its values almost as they are.
// So they can be known even where the chart cannot be fetched.
import { API_VERSION } from '../argocd/constants.ts';
import type { SourceText } from '../files/source-text.ts';
import type { KubeObject } from '../kube/object.ts';
import { textAt, valueAt } from '../util/field-path.ts';
import { isObject, mapsIn, type Json, type JsonObject } from '../util/json.ts';
import { readYaml } from '../yaml/read.ts';

export const APPS_CHART = 'argocd-apps';

const KINDS = [
  { key: 'applications', kind: 'Application', needs: 'destination' },
  { key: 'applicationsets', kind: 'ApplicationSet', needs: 'generators' },
];

/** Whether these are values for that chart, or for another that makes an Application of each entry of `applications`. */
export function holdsAppsValues(source: SourceText): boolean {
  if (!/^\s*application(set)?s:/m.test(source.text)) return false;
  const values = readYaml(source, 'kubectl').documents[0]?.value;
  const hasSources = entriesIn(valueAt(values, ['applications'])).some((it) => it.source ?? it.sources);
  return hasSources || definitionsInValues(values).length > 0;
}

/** The values may be the chart's own, or those of a chart that depends on it. */
export function definitionsInValues(values: Json | undefined): KubeObject[] {
  const sections = isObject(values) ? [values, ...Object.values(values)] : [];
  return sections.flatMap((section) =>
    KINDS.flatMap(({ key, kind, needs }) =>
      entriesIn(valueAt(section, [key]))
        .filter((entry) => entry[needs] && textAt(entry, 'name'))
        .map((entry) => definitionOf(kind, entry)),
    ),
  );
}

/** A list before version 2 of the chart, and a map by name since. */
function entriesIn(section: Json | undefined): JsonObject[] {
  if (!isObject(section)) return mapsIn(section);
  return Object.entries(section).flatMap(([name, entry]) => (isObject(entry) ? { name, ...entry } : []));
}

function definitionOf(kind: string, entry: JsonObject): KubeObject {
  const { name, namespace, finalizers, additionalLabels: labels, additionalAnnotations: annotations, ...spec } = entry;
  const stated = Object.entries({ name, namespace, finalizers, labels, annotations }).filter(([, value]) => value);
  return { apiVersion: API_VERSION, kind, metadata: Object.fromEntries(stated), spec } as KubeObject;
}
