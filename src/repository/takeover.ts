// An Application with a root's folder may manage what the root installed, or deploy the same chart once more.
import { sourcesOf } from '../argocd/sources/spec.ts';
import { splitAppName } from '../sync/application.ts';
import { textAt } from '../util/field-path.ts';
import { isDefinition } from './definitions.ts';
import type { DeployedApp } from './deployed-app.ts';
import { ROOT_NAMESPACE } from './plans.ts';
import { clusterOf } from './shared-objects.ts';

/** Whether the app leaves a part of the root to be applied by hand. */
export function leavesRoot(app: DeployedApp, root: DeployedApp): boolean {
  const [ofRoot, ofApp] = [definitionsOf(root), definitionsOf(app)];
  // An inferred root states no place.
  if (!ofRoot?.length) return root.instance.isDeclared && isElsewhere(app, root);
  if (!ofApp) return false;
  const managesItself = ofApp.includes(`Application ${app.plan.application!.value.metadata.name}`);
  return !managesItself && !ofRoot.every((it) => ofApp.includes(it));
}

function definitionsOf({ rendered }: DeployedApp): string[] | undefined {
  if (!rendered || rendered instanceof Error) return undefined;
  return rendered.manifests.filter(isDefinition).map(({ value }) => `${value.kind} ${value.metadata.name}`);
}

/** It has another cluster than the root, or another namespace or release than the root states. */
function isElsewhere(app: DeployedApp, root: DeployedApp): boolean {
  const [ours, theirs] = [root.plan.application!.value, app.plan.application!.value];
  const [namespace, other] = [ours, theirs].map((it) => textAt(it, 'spec', 'destination', 'namespace'));
  const release = textAt(sourcesOf(ours)[0], 'helm', 'releaseName');
  const releases = sourcesOf(theirs).map((it) => textAt(it, 'helm', 'releaseName') || splitAppName(app.name).name);
  return (
    clusterOf(app) !== clusterOf(root) ||
    (namespace !== ROOT_NAMESPACE && namespace !== other) ||
    (release !== '' && !releases.includes(release))
  );
}
