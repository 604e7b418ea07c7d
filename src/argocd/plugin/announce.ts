import type { App, Component } from '../../app/app.ts';
import { readAppFile, type AppFile } from '../../app/app-file.ts';
import type { Variables } from '../../files/variables.ts';
import { InputError, isError } from '../../findings/finding.ts';
import { credentialsUnder } from '../../secrets/credentials.ts';
import { learnWriteOnly } from '../../secrets/values.ts';
import { templateOf } from '../../sources/template.ts';
import { formatPath, type FieldPath } from '../../util/field-path.ts';
import { isObject } from '../../util/json.ts';
import { findInputs } from '../../workspace/inputs.ts';
import { renderApp } from '../../workspace/rendered.ts';
import { Run } from '../../workspace/run.ts';
import { entriesOf, sourcedMap, type Sourced } from '../../yaml/sourced.ts';
import { ALLOWABLE, parametersInVariable } from './parameters.ts';

/** A parameter as Argo CD's UI offers it. What it shows as a default reaches `generate` only once someone edits it. */
export interface Announcement {
  name: string;
  title: string;
  tooltip: string;
  collectionType: 'string' | 'array' | 'map';
  required?: boolean;
  string?: string;
  map?: Record<string, string>;
}

/** The parameters of the app in `cwd`. A broken app still gets them, since one of them may be the fix. */
export function announce(
  cwd: string,
  variables: Variables,
  signal: AbortSignal,
  warn: (message: string) => void,
): Promise<Announcement[]> {
  return Run.start({ cwd, variables, signal, confined: true }, async (run) => {
    const [app] = (await findInputs('.', run)).apps;
    const file = app && (await unlessInvalid(async () => readAppFile(app.folder, app.name)));
    const environments = [...(file?.environments.keys() ?? [])];
    const { env } = parametersInVariable(variables.ARGOCD_APP_PARAMETERS);
    const chosen = env !== undefined && environments.includes(env) ? [env] : environments;
    const map = file && (await unlessInvalid(() => commonValues(file, chosen.length > 0 ? chosen : [undefined], run)));
    if (!map) warn('the app does not render, so its values are not announced (keelson validate says why)');
    const environment: Announcement = {
      name: 'env',
      title: 'Environment',
      tooltip: `One of: ${environments.join(', ')}`,
      collectionType: 'string',
      required: true,
    };
    return [
      ...(environments.length > 0 ? [environment] : []),
      {
        name: 'values',
        title: 'Value files',
        tooltip: 'Files in the repository, relative to the app, keyed by component',
        collectionType: 'array',
      },
      {
        name: 'set',
        title: 'Values',
        tooltip: 'By COMPONENT.KEY. Keep only the entries that you mean to override',
        collectionType: 'map',
        map: map ?? {},
      },
      {
        name: 'validate',
        title: 'Validate',
        tooltip: 'In an emergency, false skips validation',
        collectionType: 'string',
        string: 'true',
      },
      {
        name: 'allow',
        title: 'Allow',
        tooltip: `In an emergency, what the live guard lets through: ${ALLOWABLE.join(', ')}`,
        collectionType: 'array',
      },
    ];
  });
}

/** The values that are the same in all these environments. Undefined if one does not render. */
async function commonValues(
  file: AppFile,
  environments: readonly (string | undefined)[],
  run: Run,
): Promise<Record<string, string> | undefined> {
  const all: Map<string, string>[] = [];
  for (const environment of environments) {
    // Only a whole render shows which values end up in a Secret.
    const { app, findings } = await renderApp(file, environment, run);
    if (findings.some(isError)) return undefined;
    const values = await Promise.all(
      app!.components.filter(({ enabled }) => enabled).map((component) => publicValues(component, app!, run)),
    );
    all.push(new Map(values.flat()));
  }
  const isShown = ([key, text]: [string, string]): boolean =>
    all.every((values) => values.get(key) === text) && run.masker.text(text) === text;
  return Object.fromEntries([...all[0]!].filter(isShown));
}

/** The one-line values of a template. A chart's are left out, since nothing says which of them are secret. */
async function publicValues(component: Component, app: App, run: Run): Promise<[string, string][]> {
  if (component.type !== 'template') return [];
  const template = await templateOf(component, app, run.templates);
  const { values } = template.values.resolve(sourcedMap(entriesOf(component.values), component.key));
  const secrets = new Set(learnWriteOnly(values, template.values.schema, run.masker));
  run.masker.addValue(credentialsUnder('', values.value));
  run.masker.addHeldBy(values.value);
  const leaves = (node: Sourced, path: FieldPath): [string, string][] => {
    const { value } = node;
    if (secrets.has(node) || run.masker.holds(node) || path.includes('$live')) return [];
    if (isObject(value)) return [...entriesOf(node)].flatMap(([key, entry]) => leaves(entry.node, [...path, key]));
    return typeof value === 'object' || String(value).includes('\n') ? [] : [[formatPath(path), String(value)]];
  };
  return leaves(values, [component.name]);
}

async function unlessInvalid<T>(work: () => Promise<T>): Promise<T | undefined> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}
