import type { App } from '../app/app.ts';
import type { LiveUse } from '../app/live-reference.ts';
import type { LockedCluster, LockedValue } from '../app/lock-file.ts';
import type { Cluster } from '../cluster/cluster.ts';
import { isError, type Finding } from '../findings/finding.ts';
import { put } from '../util/json.ts';
import { renderApp, type RenderedApp } from '../workspace/rendered.ts';
import type { Run } from '../workspace/run.ts';
import { expiryWarnings } from './expiry.ts';
import { readLiveValue } from './live-value.ts';

/** What a cluster says to all that one app's render asks of it. */
export interface Survey {
  found: LockedCluster;
  /** The render with those answers. */
  desired: RenderedApp;
  /** Errors for the `$live` values that cannot be recorded, and warnings about those that were. */
  findings: Finding[];
}

/**
 * One answer can lead the render to another question, so this starts from nothing, and renders and asks in turn
 * until there is no new one. That is also what keeps unused facts out of the lock.
 */
export async function survey(app: App, cluster: Cluster, known: LockedCluster, now: Date, run: Run): Promise<Survey> {
  const apis = new Map<string, boolean>();
  const live: LockedValue[] = [];
  const tried = new Set<string>();
  const findings: Finding[] = [];

  async function record(use: LiveUse): Promise<Finding[]> {
    const answer = await readLiveValue(use, cluster);
    if ('finding' in answer) return [answer.finding];
    live.push({ ...use.reference, value: answer.value });
    return expiryWarnings(answer.value, use, now);
  }

  for (;;) {
    const assumed = { ...known, apis: Object.fromEntries(apis), live };
    const desired = await renderApp(app.file, app.environment, run, assumed);
    const { askedApis, missingValues } = desired.facts;
    const newApis = [...askedApis].filter((api) => !apis.has(api));
    const newValues = [...missingValues].filter(([description]) => !tried.has(description));
    if (newApis.length > 0) {
      // Until its APIs are settled, the render may be in a branch that it will not take, wanting values that it will not use.
      for (const api of newApis) apis.set(api, await serves(cluster, api));
    } else if (newValues.length > 0) {
      for (const [description] of newValues) tried.add(description);
      findings.push(...(await Promise.all(newValues.map(([, use]) => record(use)))).flat());
    } else {
      const used: Record<string, boolean> = {};
      for (const api of askedApis) put(used, api, apis.get(api)!);
      return { found: { ...assumed, apis: used }, desired, findings };
    }
  }
}

/** Whether every value that the render wanted was found. */
export function isComplete({ findings }: Survey): boolean {
  return !findings.some(isError);
}

/** `api` is `group/version` or `group/version/Kind`. An API that is registered but failing cannot deny a kind: it throws. */
async function serves(cluster: Cluster, api: string): Promise<boolean> {
  const [, apiVersion, kind] = /^(.+)\/([A-Z]\w*)$/.exec(api) ?? [];
  if (apiVersion === undefined) return (await cluster.apiVersions()).includes(api);
  return (await cluster.resource(apiVersion, kind!)) !== undefined;
}
