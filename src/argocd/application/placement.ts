import { applicationName, type App } from '../../app/app.ts';
import { InputError } from '../../findings/finding.ts';
import { ignoreDifferencesFor } from '../../sync/ignore-differences.ts';
import { NoAnswerError } from '../../util/errors.ts';
import { groupBy } from '../../util/group.ts';
import { dnsSubdomain } from '../../validate/rules/names.ts';
import { objectsOf, type RenderedApp } from '../../workspace/rendered.ts';
import { findingFor } from '../../yaml/sourced.ts';
import { IN_CLUSTER } from '../constants.ts';
import type { Destination, Placement } from './objects.ts';

/** Where and how Argo CD is to sync one environment. `namespace` is for an app that states none. */
export function placementOf(app: App, desired: RenderedApp, paths: string, namespace: string | undefined): Placement {
  const stated = desired.facts.namespace ?? namespace;
  if (namespace !== undefined && stated !== namespace) {
    const message = `the plugin renders ${applicationName(app)} for namespace ${stated}, whatever --namespace says`;
    throw new NoAnswerError(message, 'change the namespace in the app file');
  }
  return {
    name: checkedName(app),
    ...(app.environment !== undefined && { environment: app.environment }),
    project: app.settings.value.argocd?.project ?? 'default',
    destination: { ...clusterOf(app), ...(stated !== undefined && { namespace: stated }) },
    paths,
    ignoreDifferences: ignoreDifferencesFor(objectsOf(desired)),
  };
}

function checkedName(app: App): string {
  const name = applicationName(app);
  const fault = dnsSubdomain(name);
  if (fault === undefined) return name;
  throw new NoAnswerError(`${name} cannot name an Application: it ${fault}`, 'rename the app or its environment');
}

function clusterOf({ settings }: App): Destination {
  const { name, server } = settings.value.argocd?.destination ?? {};
  if (name === undefined) return { server: server ?? IN_CLUSTER.server };
  if (server === undefined) return { name };
  throw new InputError([
    findingFor(settings, {
      rule: 'destination',
      path: ['argocd', 'destination', 'server'],
      message: 'Argo CD refuses a destination that has both a name and a server',
      hint: 'keep one; in an environment, null removes the other',
    }),
  ]);
}

/** Two Applications of one app in one place would overwrite each other's objects. */
export function refuseSharedDestinations(placements: readonly Placement[]): void {
  const clashes = [...groupBy(placements, ({ destination }) => describeDestination(destination))]
    .filter(([, group]) => group.length > 1)
    .map(
      ([place, group]) => `environments ${group.map((it) => it.environment).join(', ')} would land together ${place}`,
    );
  if (clashes.length === 0) return;
  const hint = 'give each its own argocd.destination or namespace in the app file, or choose one with --env';
  throw new NoAnswerError(clashes.join('; '), hint);
}

function describeDestination({ name, server, namespace }: Destination): string {
  const cluster = name ?? server?.replace(/\/$/, '');
  const isOwn = cluster === IN_CLUSTER.name || cluster === IN_CLUSTER.server;
  return `${namespace ? `in namespace ${namespace} of` : 'on'} ${isOwn ? "Argo CD's own cluster" : `cluster ${cluster}`}`;
}
