// What is applied by hand beside Applications, and so is in no app's render.
import { posix } from 'node:path';
import { evaluate, joinVerdicts, type Verdict } from '../../evaluation/evaluate.ts';
import type { Manifest } from '../../kube/object.ts';
import { SAMPLES } from '../../repository/candidates.ts';
import { isDefinition } from '../../repository/definitions.ts';
import type { DeployedApp } from '../../repository/deployed-app.ts';
import type { Deployment } from '../../repository/deployment.ts';
import { handAppliedSlips, isSuperseded, rootFiles } from '../../repository/hand-applied.ts';
import { isBesideApplication, withoutExcerpts } from '../../review/definitions.ts';
import { asWarning } from '../../review/guesses.ts';
import { reads } from '../../review/unreviewed.ts';
import { isKustomizationName } from '../../sources/kustomize/kustomization.ts';
import { isApplication } from '../../sync/application.ts';
import { withFolders } from '../../workspace/dependencies.ts';
import { renderFiles } from '../../workspace/rendered.ts';
import type { Run } from '../../workspace/run.ts';

/**
 * Validates the rest of the files that define the `chosen` apps; without a choice, of all such files, and the AppProjects
 * that no app reads. The ApplicationSets in `judgedFiles` were validated with their apps.
 */
export async function validateHandApplied(
  deployment: Deployment,
  chosen: readonly DeployedApp[] | undefined,
  judgedFiles: ReadonlySet<string>,
  run: Run,
): Promise<Verdict> {
  const roots = rootFiles(deployment).filter((file) => chosen?.some(({ definedIn }) => definedIn === file) ?? true);
  const verdicts: Verdict[] = [];
  for (const file of new Set([
    ...roots,
    ...(chosen ? [] : [...looseFiles(deployment, roots), ...handAppliedSlips(deployment).keys()]),
  ])) {
    // A broken definition is reported as an app.
    if (deployment.apps.some(({ placeholderFor }) => placeholderFor === file)) continue;
    const found = deployment.fileIndex.classify(file);
    if (!found) continue;
    const isRoot = roots.includes(file);
    // Argo CD's own manifests only mention the kind, in its CRD.
    const isApplied = isRoot || found.manifests.some(({ value }) => value.kind === 'AppProject');
    const hasOwnApps = !isSuperseded(file, deployment);
    const isJudged = (it: Manifest): boolean =>
      isDefinition(it) && (isApplication(it.value) ? hasOwnApps : judgedFiles.has(file));
    const manifests = isApplied ? found.manifests.filter((it) => !isJudged(it)) : [];
    if (manifests.length + found.findings.length === 0) continue;

    run.masker.addManifestFile(found.source);
    for (const manifest of manifests) run.masker.addManifest(manifest);
    // Without its source, a file whose objects were all judged elsewhere is not called empty.
    const rest = { ...found, manifests, ...(manifests.length === 0 && { source: undefined }) };
    const verdict = await evaluate(await renderFiles([rest], run), run);
    const findings = withoutExcerpts(verdict.findings, run);
    verdicts.push(
      isRoot || isBesideApplication(file, deployment)
        ? { findings, skipped: verdict.skipped.map((it) => ({ ...it, reason: run.masker.text(it.reason) })) }
        : {
            findings: findings.map((it) => asWarning(it, 'not an error, since no app deploys this file')),
            skipped: [],
          },
    );
  }
  return joinVerdicts(verdicts);
}

/** The files of AppProjects, and the kustomizations that may have listed `roots` before they broke. */
function looseFiles({ apps, fileIndex, revision }: Deployment, roots: readonly string[]): string[] {
  const above = withFolders(roots);
  const kustomizations = revision.files.filter((file) => isKustomizationName(file) && above.has(posix.dirname(file)));
  return [...fileIndex.mentions.projects, ...fileIndex.undecodable.projects, ...kustomizations].filter(
    (file) => (!SAMPLES.test(file) || above.has(posix.dirname(file))) && !apps.some((it) => reads(it, file)),
  );
}
