import type { AppsList, ListedApp } from '../commands/apps/list.ts';
import type { AppsValidation } from '../commands/apps/validate.ts';
import { firstOf, groupBy } from '../util/group.ts';
import { assumptionsText, findingsText, skippedText, validationSummary } from './findings-text.ts';
import { columns, count, type Paint } from './style.ts';

/** A table for each instance, with each app's children indented below it. */
export function appsText({ apps, assumptions, skipped }: AppsList, paint: Paint): string {
  const tables = [...groupBy(apps, ({ instance }) => instance)].map(([instance, own]) => {
    const [head, ...rows] = columns([['APP', 'SOURCE', 'DESTINATION', 'DEFINED IN'], ...own.map(rowOf)]);
    const title = instance === null ? [] : [paint(`Instance ${instance}`, 'bold')];
    return `${[...title, paint(head!, 'dim'), ...rows.map((row) => paint(row))].join('\n')}\n\n`;
  });
  const summary = `${count(apps.length, 'app')}${tables.length > 1 ? ` in ${tables.length} instances` : ''}.`;
  return `${assumptionsText(assumptions, paint)}${tables.join('')}${skippedText(skipped, paint)}${paint(summary, 'bold')}\n`;
}

function rowOf({ name, depth, root, sources, destination, file }: ListedApp): string[] {
  const cluster = destination?.name ?? destination?.server?.replace('https://kubernetes.default.svc', 'in-cluster');
  const place = root ? '(applied by hand)' : [cluster, destination?.namespace].filter(Boolean).join(' ') || '-';
  return ['  '.repeat(depth) + name, sources.flatMap(describeSource).join(' + ') || '-', place, file];
}

/** A source that only lends its files to another is left out. */
function describeSource({ repoURL, path, chart, targetRevision }: ListedApp['sources'][number]): string[] {
  if (path === undefined && chart === undefined) return [];
  if (repoURL === undefined) return [path ?? chart!];
  return [`${repoURL.replace(/^\w+:\/\/|\/$/g, '')} ${chart ?? path}${targetRevision ? `@${targetRevision}` : ''}`];
}

export function appsValidationText(result: AppsValidation, paint: Paint): string {
  const statuses = [...groupBy(result.apps, ({ status }) => status)].map(([status, apps]) => {
    const names = firstOf(apps, 5, ({ instance, name }) => (instance === null ? name : `${name} (${instance})`));
    return `${paint(`${count(apps.length, 'app')} ${status}: ${names.join(', ')}`)}\n`;
  });
  const details = findingsText(result.findings, paint) + skippedText(result.skipped, paint);
  return `${assumptionsText(result.assumptions, paint)}${details}${statuses.join('')}${paint(validationSummary(result), 'bold')}\n`;
}
