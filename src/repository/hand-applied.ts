// What is wrong with the files in a folder of hand-applied Applications, although no app fails by it.
import { posix } from 'node:path';
import { isTestFileIn } from '../app/test-file.ts';
import type { Finding, Skipped } from '../findings/finding.ts';
import { isManifestFileName } from '../kube/read.ts';
import { whyLost } from '../kube/resemblance.ts';
import { unlessUnreadable } from '../util/errors.ts';
import { groupBy } from '../util/group.ts';
import { MAY_BE_EMPTY } from '../workspace/manifest-detector.ts';
import { withCopies } from './copies.ts';
import type { DeployedApp } from './deployed-app.ts';
import type { Deployment } from './discovery.ts';
import { excluder } from './file.ts';

/** The files that may have been Applications, and hold nothing that shows it. */
export function lostBesideApplications(deployment: Deployment): Skipped[] {
  const { revision } = deployment;
  const tree = revision.tree();
  return unreadBesideRoots(revision.files, deployment).flatMap((file) => {
    const bytes = unlessUnreadable(() => tree.readBytes(file));
    const reason = bytes && !MAY_BE_EMPTY.test(posix.basename(file)) && whyLost(bytes);
    return reason && !isTestFileIn(tree, file) ? { file: tree.display(file), reason } : [];
  });
}

/** By each hand-applied file that has some, the parser's warnings. One that lost all its Applications is known by its folder. */
export function handAppliedSlips(deployment: Deployment): Map<string, Finding[]> {
  const doubtful = deployment.fileIndex.definitions.filter(({ slips }) => slips);
  const emptied = doubtful.filter(({ manifests }) => manifests.length === 0).map(({ file }) => file);
  const files = new Set([...rootFiles(deployment), ...unreadBesideRoots(emptied, deployment)]);
  return new Map(doubtful.filter(({ file }) => files.has(file)).map(({ file, slips }) => [file, slips!]));
}

/** The Applications that share a name within one folder. Those of other folders may be for another Argo CD. */
export function namesakesByHand({ inferred, revision }: Deployment): Skipped[] {
  const written = (inferred?.roots ?? []).flatMap(({ file, manifests = [] }) =>
    manifests.map(({ value: { kind, metadata } }) => ({ file, kind, metadata })),
  );
  const namesakes = groupBy(
    written.filter(({ metadata }) => metadata.name),
    ({ file, kind, metadata }) => [posix.dirname(file), kind, metadata.namespace, metadata.name].join('\n'),
  );
  return [...namesakes.values()].flatMap(([first, ...others]) =>
    others.map(({ file, kind, metadata }) => ({
      file: revision.storage.display(file),
      reason: `the ${kind} ${metadata.name} is also in ${revision.storage.display(first!.file)}, and one Argo CD keeps only one of them`,
    })),
  );
}

function unreadBesideRoots(files: readonly string[], deployment: Deployment): string[] {
  const { apps, inputs } = deployment;
  const roots = rootFiles(deployment);
  const [folders, places] = [new Set(roots.map((file) => posix.dirname(file))), new Set(roots.map(placeAmongFolders))];
  const isExcluded = excluder(deployment.file?.exclude ?? []);
  return files
    .filter((file) => folders.has(posix.dirname(file)) || places.has(placeAmongFolders(file)))
    .filter((file) => isManifestFileName(file) && !isExcluded(file))
    .filter((file) => !inputs.has(file) && !apps.some(({ plan }) => plan.dependencies?.paths.has(file)));
}

/** The same for the files of one name in neighbouring folders, as where each app has one. Top-level folders are unrelated. */
export function placeAmongFolders(file: string): string {
  return file.replace(/(?<=\/)[^/]+(?=\/[^/]+$)/, '*');
}

/** Whether the Application in a root's file renders another version of itself, which is then the app. */
export function isSuperseded(file: string, deployment: Deployment): boolean {
  const isOwn = (app: DeployedApp): boolean => withCopies(app).some(({ definedIn }) => definedIn === file);
  const { apps } = deployment;
  return rootFiles(deployment).includes(file) && !apps.some(isOwn) && apps.some(({ lineage }) => lineage[0] === file);
}

export function rootFiles({ inferred }: Deployment): string[] {
  return (inferred?.roots ?? []).filter(({ type }) => type === 'file').map(({ file }) => file);
}
