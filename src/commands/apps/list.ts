import { THIS_REPOSITORY } from '../../argocd/constants.ts';
import { sourcesOf, withoutLogin } from '../../argocd/sources/spec.ts';
import type { Skipped } from '../../findings/finding.ts';
import type { DeployedApp } from '../../repository/deployed-app.ts';
import type { Identity } from '../../repository/this-repository.ts';
import { assumptionsOf } from '../../review/guesses.ts';
import { Masker } from '../../secrets/masker.ts';
import { textAt, valueAt } from '../../util/field-path.ts';
import { groupBy } from '../../util/group.ts';
import type { Json } from '../../util/json.ts';
import { describeFault, skipOf, withApps, type AppsOptions } from './select.ts';

export interface ListedApp {
  instance: string | null;
  name: string;
  /** The app that renders its Application or ApplicationSet. */
  parent: string | null;
  /** 0 for an app without a parent among those listed. */
  depth: number;
  /** It is applied by hand, and has no Application. */
  root: boolean;
  /** `repoURL` is left out where it is this repository. */
  sources: Partial<Record<(typeof SOURCE_FIELDS)[number], string>>[];
  destination: Partial<Record<(typeof DESTINATION_FIELDS)[number], string>> | null;
  /** The file that defines it, from the repository's top. */
  file: string;
  /** What keelson guessed to find it. */
  guess: string | null;
}

export interface AppsList {
  /** By instance, with each app's children after it. */
  apps: ListedApp[];
  /** What was inferred, because the repository file does not say. */
  assumptions: string[];
  /** Apps that cannot be found, and those already known not to render. */
  skipped: Skipped[];
}

const SOURCE_FIELDS = ['repoURL', 'path', 'chart', 'targetRevision', 'ref'] as const;
const DESTINATION_FIELDS = ['server', 'name', 'namespace'] as const;

export function listApps(options: AppsOptions = {}): Promise<AppsList> {
  return withApps(options, ({ deployment, apps, unknown, passedOver, slips }, run) => {
    const chosen = new Set<DeployedApp | undefined>(apps);
    const children = groupBy(apps, ({ parent }) => (chosen.has(parent) ? parent : undefined));
    const below = (parent: DeployedApp | undefined, depth: number): ListedApp[] =>
      (children.get(parent) ?? []).flatMap((app) => [
        listed(app, depth, deployment.identity),
        ...below(app, depth + 1),
      ]);
    return {
      apps: below(undefined, 0),
      assumptions: assumptionsOf(deployment),
      skipped: [...apps, ...unknown]
        .flatMap((app) => {
          const fault = app.plan.error ?? app.rendered;
          return fault instanceof Error ? skipOf(app, describeFault(fault, run)) : [];
        })
        .concat(
          passedOver,
          run.report(slips).map(({ file, line, message }) => ({ file, reason: `in line ${line}, ${message}` })),
        ),
    };
  });
}

function listed(app: DeployedApp, depth: number, { isHere }: Identity): ListedApp {
  const { instance, name, parent, isRoot = false, plan, path, definedIn, guess = null } = app;
  const application = plan.application?.value;
  const sources = (application ? sourcesOf(application) : [{ path }]).map((source) => {
    const { repoURL = THIS_REPOSITORY, ...rest } = textsOf(source, SOURCE_FIELDS);
    return repoURL === THIS_REPOSITORY || isHere(repoURL) ? rest : { repoURL, ...rest };
  });
  return {
    instance: instance.name ?? null,
    name,
    parent: parent?.name ?? null,
    depth,
    root: isRoot,
    sources,
    destination:
      application && !isRoot ? textsOf(valueAt(application, ['spec', 'destination']), DESTINATION_FIELDS) : null,
    file: definedIn,
    guess,
  };
}

/** The masker also knows a password with a slash, which is no proper part of a URL. */
function textsOf<Key extends string>(map: Json | undefined, keys: readonly Key[]): Partial<Record<Key, string>> {
  const entries = keys
    .map((key) => [key, withoutLogin(new Masker().name(textAt(map, key)))])
    .filter(([, text]) => text !== '');
  return Object.fromEntries(entries) as Partial<Record<Key, string>>;
}
