// Which apps are rendered to find more apps. Rendering them all would make every review as slow as the whole repository.
import { API_VERSION } from '../argocd/constants.ts';
import { folderOf } from '../argocd/sources/spec.ts';
import type { Output } from '../kube/output.ts';
import { isCheckedOut } from '../sources/resolvers/git.ts';
import { unlessUnreadable } from '../util/errors.ts';
import { textAt, valueAt } from '../util/field-path.ts';
import { firstOf } from '../util/group.ts';
import { stringsIn, type JsonObject } from '../util/json.ts';
import type { TreeContext } from './app-tree.ts';
import { APPS_CHART } from './apps-chart.ts';
import { DEFINES_APPLICATION, isDefinition, textInArchive } from './definitions.ts';
import { sourcesIn, type DeployedApp } from './deployed-app.ts';
import type { PlanContext } from './plans.ts';
import type { Revision } from './revision.ts';

const NAMES_SHOWN = 3;

export async function mayDefineApps(
  app: DeployedApp,
  { definingPlaces, revision }: TreeContext,
  context: PlanContext,
): Promise<boolean> {
  const { dependencies } = app.plan;
  if (dependencies?.meets(definingPlaces)) return true;
  // Another revision of a folder likely holds what the checkout's does.
  const isPinnedParent = (source: JsonObject): boolean =>
    textAt(source, 'path') !== '' &&
    definingPlaces.has(folderOf(source)) &&
    context.isHere(textAt(source, 'repoURL')) &&
    !isCheckedOut(textAt(source, 'targetRevision'), context);
  const sources = sourcesIn(app);
  if (sources.some((it) => it.chart === APPS_CHART || hasDefinitionInValues(it) || isPinnedParent(it))) return true;
  for (const file of dependencies?.paths ?? [])
    if (file.endsWith('.tgz') && (await archiveDefinesApps(file, revision))) return true;
  return false;
}

/** Says so if an app that was not taken for a parent turns out to be one. */
export function whyUnfollowed({ rendered }: DeployedApp, { manifests }: Pick<Output, 'manifests'>): string[] {
  const missed = rendered ? [] : manifests.filter(isDefinition);
  const names = firstOf(missed, NAMES_SHOWN, ({ value }) => `${value.kind} ${value.metadata.name}`);
  return missed.length > 0 ? [`it renders ${names.join(', ')}, whose apps were not looked for`] : [];
}

/** As `extraObjects` does. */
function hasDefinitionInValues(source: JsonObject): boolean {
  const texts = ['values', 'valuesObject'].flatMap((key) => stringsIn(valueAt(source, ['helm', key])));
  return (
    texts.some((it) => it.includes(API_VERSION)) &&
    texts.some((it) => /^Application(Set)?$/.test(it) || DEFINES_APPLICATION.test(it))
  );
}

function archiveDefinesApps(file: string, revision: Revision): Promise<boolean> {
  return revision.trace(`defines apps ${file}`, (tree) =>
    DEFINES_APPLICATION.test(unlessUnreadable(() => textInArchive(file, tree).text) ?? ''),
  );
}
