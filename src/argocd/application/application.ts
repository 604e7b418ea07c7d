import { realpathSync } from 'node:fs';
import { basename, dirname, posix, resolve } from 'node:path';
import { readAppFile, type AppFolder } from '../../app/app-file.ts';
import type { Assignment } from '../../app/assignment.ts';
import type { StatedFacts } from '../../app/facts.ts';
import type { Place } from '../../files/repository.ts';
import { InputError, isError, type Finding } from '../../findings/finding.ts';
import type { KubeObject } from '../../kube/object.ts';
import { loadCatalog } from '../../schema/catalog.ts';
import { credentialsUnder } from '../../secrets/credentials.ts';
import { readsAsName } from '../../secrets/suspects.ts';
import { runsInSync } from '../../sync/hooks.ts';
import { ignoredItemProblems } from '../../sync/ignore-differences.ts';
import { NoAnswerError } from '../../util/errors.ts';
import { toPointer } from '../../util/field-path.ts';
import type { JsonObject } from '../../util/json.ts';
import { dnsLabel } from '../../validate/rules/names.ts';
import { dependenciesOf } from '../../workspace/dependencies.ts';
import { findInputs } from '../../workspace/inputs.ts';
import type { InputOptions } from '../../workspace/options.ts';
import { objectsOf, renderApp, type RenderedApp } from '../../workspace/rendered.ts';
import { Run } from '../../workspace/run.ts';
import { findingFor, writtenText } from '../../yaml/sourced.ts';
import { generatePathsFor } from './generate-paths.ts';
import { applicationObject, applicationSetObject, type Common, type Placement } from './objects.ts';
import { placementOf, refuseSharedDestinations } from './placement.ts';
import { repositoryUrl } from './repository-url.ts';

/** The facts stand for what Argo CD will tell the plugin, so the namespace is the destination's. */
export interface ApplicationOptions
  extends StatedFacts, Pick<InputOptions, 'cwd' | 'variables' | 'env' | 'set' | 'onSkipped'> {
  /** Files of values, for the plugin to read. */
  values?: readonly string[] | undefined;
  path: string;
  /** By default the URL of the git remote. */
  repo?: string | undefined;
  revision: string;
  argocdNamespace: string;
  /** Deleting the Application deletes the app's objects. */
  finalizer?: boolean | undefined;
  autoSync?: boolean | undefined;
}

/** The Application of an app, or an ApplicationSet if it has environments and none is chosen. */
export async function application(options: ApplicationOptions): Promise<{ object: KubeObject; findings: Finding[] }> {
  const { cwd, variables, env, values = [], set = [], namespace, kubeVersion, apiVersions, argocdNamespace } = options;
  checkNamespace('--namespace', namespace);
  checkNamespace('--argocd-namespace', argocdNamespace);
  const argocdFacts = { namespace, kubeVersion, apiVersions };
  return Run.start({ cwd, variables, values, set, argocdFacts, onSkipped: options.onSkipped }, async (run) => {
    const { folder, name } = await theAppAt(options.path, run);
    const valueFiles = values.map((path) => pathInRepository(path, folder, run));
    const file = readAppFile(folder, name);
    const isSet = env === undefined && file.environments.size > 0;

    const all: RenderedApp[] = [];
    for (const each of isSet ? file.environments.keys() : [env]) all.push(await renderApp(file, each, run));
    const findings = all.flatMap((desired) => [...desired.findings, ...unignorableFields(desired)]);
    if (findings.some(isError)) throw new InputError(findings);

    const placements: Placement[] = [];
    for (const desired of all) {
      const reach = await dependenciesOf({ folder, name }, desired.app!.environment, valueFiles);
      placements.push(
        placementOf(
          desired.app!,
          desired,
          mayLoseHooks(desired, options) ? '' : generatePathsFor(folder.path, reach),
          namespace,
        ),
      );
    }
    refuseSharedDestinations(placements);

    const root = resolve(realpathSync(run.paths.cwd), folder.tree.display('.'));
    const common: Common = {
      argocdNamespace,
      source: { repoURL: repositoryUrl(options.repo, root), targetRevision: options.revision, path: folder.path },
      parameters: [...valuesParameter(valueFiles, folder), ...setParameter(set, run)],
      finalizer: options.finalizer ?? false,
      autoSync: options.autoSync ?? false,
      // The plugin still refuses an empty render in an environment that does not allow one.
      allowEmpty: all.some(({ app }) => app!.settings.value.allowEmpty),
    };
    const object = isSet
      ? applicationSetObject(all[0]!.app!.name, placements, common)
      : applicationObject(placements[0]!, common);
    return { object, findings: run.report(findings) };
  });
}

/**
 * With manifest-generate-paths, Argo CD may take a new commit for one that it has synced, as it always does for a
 * repository that no Secret says is git (UpdateRevisionForPaths). It then only heals what differs, and runs no hook.
 */
function mayLoseHooks(desired: RenderedApp, { autoSync }: ApplicationOptions): boolean {
  return Boolean(autoSync) && objectsOf(desired).some(runsInSync);
}

/** No Application can honour these. */
function unignorableFields({ manifests, facts }: RenderedApp): Finding[] {
  const catalog = loadCatalog(facts.kubeVersion);
  return manifests.flatMap((manifest) =>
    ignoredItemProblems(manifest.value, catalog.find(manifest.value.apiVersion, manifest.value.kind)).map((problem) =>
      findingFor(manifest, { ...problem, severity: 'error' }),
    ),
  );
}

function checkNamespace(flag: string, name: string | undefined): void {
  const fault = name === undefined ? undefined : dnsLabel(name);
  if (fault !== undefined) throw new NoAnswerError(`${flag} ${fault}`);
}

async function theAppAt(path: string, run: Run): Promise<AppFolder> {
  const { apps } = await findInputs(path, run);
  if (apps.length === 1) return apps[0]!;
  throw apps.length === 0
    ? new NoAnswerError(`${path} holds no keelson.yaml`, 'the plugin renders apps: start one with keelson init')
    : new NoAnswerError(`${path} holds ${apps.length} apps`, 'give one app at a time');
}

function pathInRepository(given: string, { tree }: Place, run: Run): string {
  const folder = run.paths.folder(dirname(given));
  const path = posix.join(folder.path, basename(given));
  if (folder.tree.display('.') === tree.display('.') && tree.kind(path) === 'file') return path;
  throw new NoAnswerError(`${given} is not a file of the app's repository`, 'the plugin can read nothing else');
}

/** The plugin runs in the app's folder. */
function valuesParameter(files: readonly string[], folder: Place): JsonObject[] {
  const array = files.map((file) => posix.relative(`/${folder.path}`, `/${file}`));
  return array.length > 0 ? [{ name: 'values', array }] : [];
}

function setParameter(set: readonly string[], { masker, assignments }: Run): JsonObject[] {
  // A part of a Secret may as well be a host's name, so there the value's own name decides.
  for (const { path, text } of assignments) {
    if (masker.holds(text) || !readsAsName(text.value))
      masker.addValue(credentialsUnder(String(path.at(-1)), text.value));
  }
  const secret = assignments.find(({ text }) => masker.text(text.value) !== text.value);
  if (secret) {
    const message = `--set ${writtenText(secret.key)} is a secret, which anyone who may see the Application could read`;
    throw new NoAnswerError(message, 'refer to a Secret that is already in the cluster');
  }
  if (set.length === 0) return [];
  // Argo CD sorts the keys of a map.
  if (orderMatters(assignments)) return [{ name: 'set', array: [...set] }];
  const map = Object.fromEntries(assignments.map(({ key, text }) => [writtenText(key), text.value]));
  return [{ name: 'set', map }];
}

/** It does where a list grows item by item, or one assignment reaches into what another sets. */
function orderMatters(assignments: readonly Assignment[]): boolean {
  const pointers = assignments.map(({ component, path }) => `${toPointer([component, ...path])}/`).sort();
  return (
    assignments.some(({ path }) => path.some((step) => typeof step === 'number')) ||
    pointers.slice(1).some((pointer, index) => pointer.startsWith(pointers[index]!))
  );
}
