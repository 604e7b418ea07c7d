import type { Place } from '../files/repository.ts';
import { errorAt, InputError, type Finding } from '../findings/finding.ts';
import { minorVersionOf } from '../schema/catalog.ts';
import type { NoAnswerError } from '../util/errors.ts';
import { didYouMean } from '../util/suggest.ts';
import { entriesOf, itemsOf, locationOf, nodeAt, type Entry, type Sourced, type Span } from '../yaml/sourced.ts';
import type { AppFile } from './app-file.ts';
import { settingsFor, type Layer } from './environment.ts';
import { malformedApis } from './facts.ts';
import { invalidAt } from './findings.ts';

/** An app in one environment. */
export interface App {
  readonly name: string;
  readonly environment: string | undefined;
  readonly file: AppFile;
  readonly settings: Sourced & { readonly value: Settings };
  /** What the settings were merged from, the weakest first. */
  readonly layers: readonly Layer[];
  /** Disabled ones too. */
  readonly components: readonly Component[];
  /** Resolves a path that is written in the settings. */
  readonly placeOf: (path: Sourced) => Place;
}

export type Settings = {
  name?: string;
  namespace?: string;
  kubeVersion?: string;
  apiVersions?: string[];
  clusterFacts?: 'argocd';
  rules?: Record<string, 'warning' | 'off'>;
  context?: string;
  argocd?: { project?: string; destination?: { name?: string; server?: string } };
  allow?: { risk: string; object: string; to?: string }[];
  allowEmpty?: boolean;
};

const SOURCE_TYPES = ['template', 'manifests', 'helm', 'kustomize'] as const;
const URL_START = /^([a-z+]+:\/\/|git@)/;

export interface Component {
  readonly name: string;
  /** Where its name is written. */
  readonly key: Span;
  readonly enabled: boolean;
  readonly type: (typeof SOURCE_TYPES)[number];
  /** What is written under the key that `type` names. */
  readonly source: Sourced;
  readonly values: Sourced | undefined;
  /** Each has a `target` and a `patch`. */
  readonly patches: readonly Sourced[];
}

/** `findings` are errors that still leave an app whose components can be checked. */
export async function loadApp(
  file: AppFile,
  environment: string | undefined,
): Promise<{ app: App; findings: Finding[] }> {
  const { settings, layers, findings } = await settingsFor(file, environment);
  checkKubeVersion(nodeAt(settings, 'kubeVersion'));
  const hasUnknownKeys = findings.length > 0;
  findings.push(...malformedApis(nodeAt(settings, 'apiVersions')));
  const components: Component[] = [];
  const entries = entriesOf(nodeAt(settings, 'components'));
  for (const [name, entry] of entries) {
    const component = readComponent(name, entry, entries.keys());
    if (!('rule' in component)) components.push(component);
    // A misspelt `template` is one mistake, and it has been reported.
    else if (!hasUnknownKeys) findings.push(component);
  }
  if (components.length === 0 && findings.length > 0) throw new InputError(findings);
  const app: App = {
    name: (settings.value as Settings).name ?? file.folderName,
    environment,
    file,
    settings: settings as App['settings'],
    layers,
    components,
    placeOf: (path) => file.references.placeOf(path, environment),
  };
  return { app, findings };
}

function checkKubeVersion(version: Sourced | undefined): void {
  if (typeof version?.value !== 'string') return;
  try {
    minorVersionOf(version.value);
  } catch (error) {
    const { message, hint } = error as NoAnswerError;
    throw invalidAt(version, 'kube-version', message, hint);
  }
}

function readComponent(name: string, { key, node }: Entry, names: Iterable<string>): Component | Finding {
  const invalid = (message: string, hint: string): Finding =>
    errorAt(locationOf(key), 'component', `component ${name} ${message}`, hint);
  const [type, other] = SOURCE_TYPES.filter((candidate) => nodeAt(node, candidate));
  if (!type) return invalid('has no source', didYouMean(name, names) ?? `give it one of ${SOURCE_TYPES.join(', ')}`);
  if (other) return invalid(`has both ${type} and ${other}`, 'keep one; in an environment, null removes the other');
  // The schema cannot require it: an environment may set the other keys alone.
  if (type === 'helm' && !nodeAt(node, type, 'chart')) return invalid('has no chart', 'write helm: {chart: ./PATH}');
  const enabled = nodeAt(node, 'enabled')?.value !== false;
  const path = type === 'helm' ? nodeAt(node, type, 'chart') : nodeAt(node, 'template');
  if (enabled && typeof path?.value === 'string' && URL_START.test(path.value)) {
    const forms = `{git: URL, ref: TAG}${type === 'helm' ? ', {repo: URL, name: NAME, version: VERSION}' : ''}`;
    const hint = `write ${forms} or {oci: REGISTRY/NAME:TAG}, and run keelson vendor`;
    return errorAt(locationOf(path), 'path', 'this is a URL, where a path or an address is expected', hint);
  }
  return {
    name,
    key,
    enabled,
    type,
    source: nodeAt(node, type)!,
    values: nodeAt(node, 'values'),
    patches: itemsOf(nodeAt(node, 'patches')),
  };
}

/** The name of the app's Application in Argo CD: `NAME`, or `NAME-ENV`. */
export function applicationName({ name, environment }: Pick<App, 'name' | 'environment'>): string {
  return environment === undefined ? name : `${name}-${environment}`;
}
