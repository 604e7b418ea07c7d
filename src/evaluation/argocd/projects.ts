// Holds an Application and its objects against its AppProject (ValidatePermissions and validateSyncPermissions).
import type { Problem } from '../../findings/finding.ts';
import type { KubeObject, Manifest } from '../../kube/object.ts';
import {
  permitsApplicationIn,
  permitsDestination,
  permitsSource,
  projectNameOf,
  refusalOf,
  type Destination,
  type Scoped,
} from '../../sync/project.ts';
import { isFrozen } from '../../sync/windows.ts';
import { mapsAt, textAt, valueAt, type FieldPath } from '../../util/field-path.ts';
import { hasOwnNamespace } from '../../workspace/rendered.ts';

/** What is known of an Application's project. */
export interface ProjectState {
  /** With what it inherits. Undefined if it is not known, or does not exist. */
  project?: KubeObject | undefined;
  /** Why it is known not to exist. */
  whyMissing?: string | undefined;
  /** Why the cluster's may differ from this one. Then nothing that it forbids is an error. */
  whyUncertain?: string | undefined;
  destination: Destination;
}

export interface ProjectProblems {
  ofApplication: Problem[];
  ofObject(scoped: Scoped): Problem[];
}

export function projectProblems(application: Manifest, state: ProjectState): ProjectProblems {
  const { project, whyMissing, whyUncertain, destination } = state;
  const name = projectNameOf(application.value);
  if (!project) {
    const missing: Problem = {
      rule: 'missing-project',
      path: ['spec', 'project'],
      message: `the project ${name} does not exist: ${whyMissing}`,
      hint: 'define the AppProject, or name another',
    };
    return { ofApplication: whyMissing ? [missing] : [], ofObject: () => [] };
  }
  const problem = (path: FieldPath, message: string, hint: string): Problem => ({
    rule: 'project',
    path,
    message: whyUncertain ? `${message} (not an error, since ${whyUncertain})` : message,
    hint,
    severity: whyUncertain ? 'warning' : 'error',
  });
  const forbids = (path: FieldPath, what: string, list: string): Problem =>
    problem(path, `the project ${name} does not permit ${what}`, `permit it in the project's ${list}`);

  const { spec, metadata } = application.value;
  const namespace = textAt(spec, 'destination', 'namespace');
  const cluster = textAt(spec, 'destination', 'name') || textAt(spec, 'destination', 'server');
  const isBarred = !permitsDestination(project, destination, namespace);
  const ofApplication = repositoriesOf(application.value)
    .filter(({ url }) => !permitsSource(project, url))
    .map(({ path, url }) => forbids(path, `the repository ${url.replace(/\/\/[^/]*@/, '//')}`, 'sourceRepos'));
  if (isBarred)
    ofApplication.push(forbids(['spec', 'destination'], `the namespace "${namespace}" on ${cluster}`, 'destinations'));
  if (hasOwnNamespace(application) && !permitsApplicationIn(project, metadata.namespace!))
    ofApplication.push(forbids(['metadata', 'namespace'], `Applications in ${metadata.namespace}`, 'sourceNamespaces'));
  if (isFrozen(application.value, project))
    ofApplication.push({
      rule: 'sync-waits',
      severity: 'warning',
      path: ['spec', 'project'],
      message: `the project ${name} has a deny window that never ends, so the app is not synced`,
      hint: "take the window out of the project's syncWindows, or allow a sync by hand with manualSync: true",
    });

  return {
    ofApplication,
    ofObject(scoped) {
      const refusal = refusalOf(project, destination, scoped);
      // What is wrong with the destination is said once.
      if (!refusal || (isBarred && scoped.object.metadata.namespace === namespace)) return [];
      return [problem(['kind'], refusal.message, refusal.hint)];
    },
  };
}

function repositoriesOf(application: KubeObject): { path: FieldPath; url: string }[] {
  const several = mapsAt(application, 'spec', 'sources').map((_, at) => ['sources', at]);
  const hydrated = ['drySource', 'syncSource'].map((key) => ['sourceHydrator', key]);
  const sources = valueAt(application, ['spec', 'sourceHydrator'])
    ? hydrated
    : several.length > 0
      ? several
      : [['source']];
  return sources
    .map((source) => ['spec', ...source, 'repoURL'])
    .map((path) => ({ path, url: textAt(application, ...path) }))
    .filter(({ url }) => url !== '');
}
