// The warnings about an Application whose manifest-generate-paths does not list all that it reads.
import { GENERATE_PATHS, noticesChange, uncoveredPaths } from '../argocd/application/generate-paths.ts';
import { folderOf, sourcesOf } from '../argocd/sources/spec.ts';
import type { Finding } from '../findings/finding.ts';
import { annotationOf, type Manifest } from '../kube/object.ts';
import { about } from '../kube/reference.ts';
import type { DeployedApp } from '../repository/deployed-app.ts';
import { textAt, valueAt } from '../util/field-path.ts';
import { isEqual, type Json } from '../util/json.ts';
import { Dependencies } from '../workspace/dependencies.ts';
import { findingFor } from '../yaml/sourced.ts';
import type { Pair } from './pairs.ts';

/** For a change that alters an app's objects without making Argo CD render it again. */
export function hiddenChange({ base, head }: Pair, changed: readonly string[]): Finding[] {
  const [before, after] = [base?.plan.application, head?.plan.application];
  if (!before || !after || !isEqual(cacheKeyOf(before), cacheKeyOf(after))) return [];
  if (noticesChange(annotationOf(after.value, GENERATE_PATHS), foldersOf(after), changed)) return [];
  const read = changed.filter((file) => [base, head].some((it) => it!.plan.dependencies?.includes(file)));
  if (read.length === 0) return [];
  const message = `Argo CD may not sync this change: manifest-generate-paths leaves out ${read.join(', ')}`;
  const missed = pathsLeftOut(head!);
  return [warning(after, message, missed.length > 0 ? missed : read)];
}

/** For what a later change could hide. */
export function stalePaths(app: DeployedApp | undefined): Finding[] {
  const missed = app ? pathsLeftOut(app) : [];
  if (missed.length === 0) return [];
  const message = `manifest-generate-paths leaves out ${missed.join(', ')}, so Argo CD would miss a change there`;
  return [warning(app!.plan.application!, message, missed)];
}

function pathsLeftOut({ path, plan: { application, dependencies, apps } }: DeployedApp): string[] {
  if (!application || !dependencies) return [];
  // A chart or a kustomization is named by its folder, and not by each file that it could gain.
  const hasFolder = apps?.length === 0 && dependencies.includes(`${path}/Chart.yaml`);
  const read = hasFolder ? new Dependencies(new Set([path, ...dependencies.paths])) : dependencies;
  return uncoveredPaths(annotationOf(application.value, GENERATE_PATHS), foldersOf(application), read);
}

/** Argo CD renders again in any case when these change. */
function cacheKeyOf({ value }: Manifest): Json {
  return [sourcesOf(value), valueAt(value, ['spec', 'destination']) ?? null];
}

function foldersOf({ value }: Manifest): string[] {
  return sourcesOf(value)
    .filter((source) => !textAt(source, 'chart'))
    .map(folderOf);
}

function warning(application: Manifest, message: string, missed: readonly string[]): Finding {
  const finding = findingFor(application, {
    rule: 'application-mismatch',
    severity: 'warning',
    path: ['metadata', 'annotations', GENERATE_PATHS],
    message,
    hint: `add ${missed.map((path) => `/${path}`).join(';')}`,
  });
  // The line may hold a whole generator or a chart's values.
  delete finding.excerpt;
  return { ...finding, ...about(application.value) };
}
