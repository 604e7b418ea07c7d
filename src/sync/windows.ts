// An AppProject's sync windows. Only one that is always in force can be judged without a clock.
import type { KubeObject } from '../kube/object.ts';
import { mapsAt, textAt, textsAt } from '../util/field-path.ts';
import { globMatcher } from '../util/glob.ts';
import type { JsonObject } from '../util/json.ts';
import { policyOf } from './application.ts';

/** Whether a deny window that starts every minute keeps this Application from syncing (CanSync). */
export function isFrozen(application: KubeObject, project: KubeObject): boolean {
  const { isAutomated } = policyOf(application);
  return mapsAt(project, 'spec', 'syncWindows').some(
    (window) =>
      window.kind === 'deny' &&
      /^\*( +\*){4}$/.test(textAt(window, 'schedule').trim()) &&
      (isAutomated || window.manualSync !== true) &&
      selects(window, application),
  );
}

/** SyncWindows.Matches. */
function selects(window: JsonObject, application: KubeObject): boolean {
  const destination = (key: string): string => textAt(application, 'spec', 'destination', key);
  const names = {
    applications: [application.metadata.name ?? ''],
    clusters: [destination('name'), destination('server')].filter(Boolean),
    namespaces: [destination('namespace')],
  };
  const matches = Object.entries(names)
    .filter(([key]) => textsAt(window, key).length > 0)
    .map(([key, some]) => textsAt(window, key).some((glob) => some.some(globMatcher(glob, { crossesFolders: true }))));
  return matches.includes(true) && !(window.andOperator === true && matches.includes(false));
}
