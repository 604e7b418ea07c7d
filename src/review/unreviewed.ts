// The changed files that could be deployed, and that no judged app reads.
import { posix } from 'node:path';
import { isAppFileName } from '../app/app-file.ts';
import { isVendored } from '../app/package-address.ts';
import { isTestFileIn } from '../app/test-file.ts';
import type { KubeObject } from '../kube/object.ts';
import { isManifestFileName, readManifests } from '../kube/read.ts';
import { asciiIn, holdsObjects, whyLost } from '../kube/resemblance.ts';
import { isDefinition } from '../repository/definitions.ts';
import type { DeployedApp, Plan } from '../repository/deployed-app.ts';
import type { Deployment } from '../repository/deployment.ts';
import { excluder } from '../repository/file.ts';
import { isSuperseded, placeAmongFolders } from '../repository/hand-applied.ts';
import { Kustomizations } from '../repository/kustomizations.ts';
import { misnamedIn } from '../repository/misnamed.ts';
import type { Revision } from '../repository/revision.ts';
import { isKustomizationName } from '../sources/kustomize/kustomization.ts';
import { VALUES_FILE_NAME } from '../template/folder.ts';
import { firstOf, groupBy } from '../util/group.ts';
import { isEqual } from '../util/json.ts';
import { memoised } from '../util/memoised.ts';
import { withFolders } from '../workspace/dependencies.ts';
import { objectsOf } from '../workspace/rendered.ts';
import type { Unreviewed } from './app-report.ts';
import { generatorFileMatcher } from './generator-files.ts';
import { labelOf, type Pair } from './pairs.ts';
import { UnreadReasons } from './unread-reasons.ts';
import { valuesNeighbourMatcher } from './value-files.ts';

export type Deployments = Record<'base' | 'head', Deployment>;

const NAMES_SHOWN = 3;
const DOCUMENT = /\.(md|txt)$/i;
const VALUES_FILE = /(^|[/._-])values([/._-].*)?\.(ya?ml|json)$/;
const OVERRIDE_FILE = /(^|\/)\.argocd-source[^/]*\.ya?ml$/;
const HIDDEN = /(^|\/)\./;
/** A JSON patch, or a directive of a strategic merge. Any other patch looks like an object. */
const PATCH = /^\$patch:|\bop["']?: ?["']?(add|remove|replace|move|copy)\b/m;
const CHART_PART = /^((templates|charts|crds)\/.*(?<!\.md|\.txt)|Chart\.(yaml|lock))$/;

/** Whether the file is one of the app's inputs, and does not only lie in a folder that it listed. */
export function reads(app: DeployedApp | undefined, file: string): boolean {
  const { dependencies, error } = app?.plan ?? {};
  return (error ? dependencies?.includes(file) : dependencies?.paths.has(file)) ?? false;
}

export function isReadBy({ base, head }: Pair, file: string): boolean {
  return reads(base, file) || reads(head, file);
}

/** The files that no app reads. */
export async function unreadFiles(changed: readonly string[], deployments: Deployments): Promise<Unreviewed[]> {
  const { base, head } = deployments;
  const apps = [...head.apps, ...base.apps];
  const inputs = new Set([...head.inputs, ...base.inputs]);
  const plans = [...new Set(apps.map((app) => app.plan))];
  const idle = await idleAmong(changed, plans);
  for (const plan of plans) for (const path of plan.dependencies?.paths ?? []) if (!idle.has(path)) inputs.add(path);
  const failed = apps.filter(({ plan }) => plan.error);
  const definedIn = groupBy(apps, (app) => app.definedIn);
  const reasons = { base: new UnreadReasons(base, inputs), head: new UnreadReasons(head, inputs) };
  const isExcluded = excluder(head.file?.exclude ?? []);
  const misnamed = misnamedIn(changed, head);
  const kustomizations = new Kustomizations(head.revision.tree());
  const isLikeGenerators = generatorFileMatcher(head);
  const isAmongValues = valuesNeighbourMatcher(head);

  return changed.flatMap((file) => {
    if (definedIn.has(file) && !isExcluded(file) && isWiped(file, deployments))
      return {
        file,
        reason: 'it held an Application, and is now empty or cut short; if that is meant, delete the file',
      };
    if (!inputs.has(file) && isSuperseded(file, head))
      return { file, reason: 'its Application renders another version of itself, which was reviewed in its place' };
    if (misnamed.has(file)) return { file, reason: misnamed.get(file)! };
    if (inputs.has(file) || isExcluded(file) || isVendored(file) || failed.some((app) => reads(app, file))) return [];
    if (definedIn.has(file)) {
      const isSame =
        definedIn.get(file)!.some(({ placeholderFor }) => placeholderFor === file) || hasSameOthers(file, deployments);
      return isSame ? [] : { file, reason: 'its Applications are reviewed, but no app deploys its other objects' };
    }
    const side = head.revision.storage.files.has(file) ? 'head' : 'base';
    const isNew = !base.revision.storage.files.has(file) && !HIDDEN.test(file);
    const isUnlisted = isNew && (kustomizations.readsItsLike(file) || isLikeGenerators(file));
    if (couldBeDeployed(file, deployments[side]) || isAmongValues(file) || isUnlisted)
      return { file, reason: reasons[side].of(file) };
    const reason = whyLostManifest(file, deployments);
    return reason ? { file, reason } : [];
  });
}

/** The YAML and JSON files that are some apps' inputs, and that none of them shows a sign of reading. */
async function idleAmong(changed: readonly string[], plans: readonly Plan[]): Promise<Set<string>> {
  const isIdle = async (file: string): Promise<boolean> => {
    for (const plan of plans) if (plan.dependencies?.paths.has(file) && !(await plan.isIdle?.(file))) return false;
    return true;
  };
  const idle = new Set<string>();
  for (const file of changed.filter(isManifestFileName)) if (await isIdle(file)) idle.add(file);
  return idle;
}

/** The files that only skipped apps read. `others` are all the other apps that the change reaches. */
export function filesOfSkipped(
  changed: readonly string[],
  skipped: readonly Pair[],
  others: readonly Pair[],
): Unreviewed[] {
  return changed.flatMap((file) => {
    const isReader = (pair: Pair): boolean => isReadBy(pair, file);
    const names = skipped.filter(isReader).map(labelOf);
    if (names.length === 0 || others.some(isReader) || DOCUMENT.test(file)) return [];
    return { file, reason: `only skipped apps read it: ${firstOf(names, NAMES_SHOWN, String).join(', ')}` };
  });
}

/** The files that only such apps read as are in no pair: their parent does not tell whether the head has them, or defines them again. */
export function filesOfUnpaired(
  changed: readonly string[],
  baseApps: readonly DeployedApp[],
  pairs: readonly Pair[],
): Unreviewed[] {
  const paired = new Set(pairs.flatMap(({ base, head }) => [base, head]));
  const unpaired = baseApps.filter((app) => !paired.has(app) && !app.placeholderFor);
  return changed.flatMap((file) => {
    const readers = unpaired.filter((app) => reads(app, file));
    const names = readers.map(({ name }) => name);
    if (names.length === 0 || DOCUMENT.test(file) || [...paired].some((app) => reads(app, file))) return [];
    const isOverridden = (app: DeployedApp): boolean =>
      pairs.some(({ base }) => base?.name === app.name && base.parent === app.parent);
    const which = readers.every(isOverridden) ? 'that a later copy overrides' : 'whose parent does not render';
    return { file, reason: `only apps ${which} read it: ${firstOf(names, NAMES_SHOWN, String).join(', ')}` };
  });
}

/** Leaves out the files in which only the Application of one of these apps has changed. */
export function withoutShownDefinitions(
  changed: readonly string[],
  shown: readonly Pair[],
  deployments: Deployments,
): string[] {
  const files = new Set(shown.map(({ head }) => head?.definedIn));
  const isOneApplication = (file: string): boolean =>
    Object.values(deployments).every(
      ({ fileIndex }) => fileIndex.definitions.find((it) => it.file === file)?.manifests.length === 1,
    );
  return changed.filter((file) => !(files.has(file) && isOneApplication(file) && hasSameOthers(file, deployments)));
}

/** Nothing in it is a whole object or a comment, so it was more likely damaged than edited. */
function isWiped(file: string, { base, head }: Deployments): boolean {
  const isDefining = ({ fileIndex }: Deployment): boolean => fileIndex.definitions.some((it) => it.file === file);
  if (!isDefining(base) || isDefining(head) || head.revision.storage.kind(file) !== 'file') return false;
  const text = asciiIn(head.revision.storage.read(file));
  return !/^\s*#.*\bkind\b/m.test(text) && !/\bmetadata\b|\{\{/.test(text);
}

/** What a failed command, a crash or git-crypt has left, where manifests are or were. */
function whyLostManifest(file: string, { base, head }: Deployments): string | undefined {
  const { storage } = head.revision;
  if (!isManifestFileName(file) || HIDDEN.test(posix.basename(file)) || storage.kind(file) !== 'file') return undefined;
  const reason = whyLost(storage.read(file));
  if (!reason || isTestFileIn(head.revision.tree(), file)) return undefined;
  const place = placeAmongFolders(file);
  const isBeside = (other: string): boolean =>
    (posix.dirname(other) === posix.dirname(file) || placeAmongFolders(other) === place) && isManifestFileName(other);
  const isExpected = [head, base].some(({ revision }) =>
    revision.files.some((it) => isBeside(it) && hasObjects(it, revision)),
  );
  return isExpected ? reason : undefined;
}

function hasSameOthers(file: string, { base, head }: Deployments): boolean {
  const othersIn = ({ revision }: Deployment): KubeObject[] => {
    const manifests = revision.storage.files.has(file) ? readManifests(revision.tree().read(file)).manifests : [];
    return objectsOf({ manifests: manifests.filter((it) => !isDefinition(it)) });
  };
  return isEqual(othersIn(base), othersIn(head));
}

function couldBeDeployed(file: string, { revision, fileIndex }: Deployment): boolean {
  const { files } = revision.storage;
  // A submodule whose files are not known.
  if (!files.has(file)) return true;
  if (isTestFileIn(revision.tree(), file)) return false;
  if (isKustomizationName(file) || isAppFileName(posix.basename(file)) || VALUES_FILE.test(file)) return true;
  if (OVERRIDE_FILE.test(file)) return true;
  if (/\.(jsonnet|libsonnet)$/.test(file) || fileIndex.definitions.some((it) => it.file === file)) return true;
  const folders = [...withFolders([posix.dirname(file)])];
  // Other tools use Handlebars too.
  const marksOurs = (name: string): boolean => isAppFileName(name) || VALUES_FILE_NAME.test(name);
  if (/\.ya?ml\.hbs$/i.test(file) && revision.storage.list(folders[0]!).some(marksOurs)) return true;
  const chart = folders.find((folder) => files.has(posix.join(folder, 'Chart.yaml')));
  const isYaml = isManifestFileName(file) && !HIDDEN.test(file);
  if (chart !== undefined && (isYaml || CHART_PART.test(posix.relative(chart, file)))) return true;
  if (chart !== undefined && isNamedToFiles(file, chart, revision)) return true;
  const kustomizations = new Kustomizations(revision.tree());
  if (kustomizations.reads(file) || (isManifestFileName(file) && hasObjects(file, revision))) return true;
  const mayBePatch = isYaml && revision.storage.kind(file) === 'file' && folders.some((it) => kustomizations.at(it));
  return mayBePatch && PATCH.test(asciiIn(revision.storage.read(file)));
}

/** Whether a template of the chart names the file, or its folder, to `.Files`, or may take its name from the chart's values. */
function isNamedToFiles(file: string, chart: string, revision: Revision): boolean {
  const { storage } = revision;
  const [name, values] = [posix.relative(chart, file), posix.join(chart, 'values.yaml')];
  const [start] = /^[^/]*\/?/.exec(name)!;
  const templates = templatesWithFiles(revision)(chart);
  if (templates.some((text) => text.includes(`"${start}`))) return true;
  const mayNameIt = templates.length > 0 && !DOCUMENT.test(name) && storage.kind(values) === 'file';
  return mayNameIt && asciiIn(storage.read(values)).includes(name);
}

const templatesByRevision = new WeakMap<Revision, (chart: string) => string[]>();

function templatesWithFiles(revision: Revision): (chart: string) => string[] {
  const { files, storage } = revision;
  const read = (chart: string): string[] =>
    files
      .filter((it) => it.startsWith(posix.join(chart, 'templates/')) && storage.kind(it) === 'file')
      .map((it) => asciiIn(storage.read(it)))
      .filter((text) => text.includes('.Files'));
  if (!templatesByRevision.has(revision)) templatesByRevision.set(revision, memoised(read));
  return templatesByRevision.get(revision)!;
}

function hasObjects(file: string, { storage }: Revision): boolean {
  return storage.kind(file) === 'file' && holdsObjects(asciiIn(storage.read(file)));
}
