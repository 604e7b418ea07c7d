import { createHash } from 'node:crypto';
import type { AppReport, AppsReport } from '../../../review/app-report.ts';
import { describeApp, digestOf, type Digest, type AppState, type Title } from '../digest.ts';
import {
  assumptionItem,
  blockerCard,
  groupCard,
  imageTable,
  privilegeItem,
  repositoryFileItem,
  skippedItem,
  warningItem,
} from './cards.ts';
import { SCRIPT } from './script.ts';
import { STYLES } from './styles.ts';
import { markup, type Html } from './template.ts';

/** One page that makes no requests. It is complete without its script, which only filters. */
export function changesHtml(report: AppsReport, title: Title = 'Review'): string {
  const digest = digestOf(report, title);
  const ids = title === 'Diff' ? undefined : new Map(report.apps.map((app, index) => [app, index]));
  const policy = `default-src 'none'; base-uri 'none'; form-action 'none'; style-src ${hashOf(STYLES)}; script-src ${hashOf(SCRIPT)}`;
  const appRows = ids ? [...digest.apps].map(([state, apps]) => appsRow(state, apps, ids)) : [];
  const blockers = digest.blockers.map((it) => blockerCard(it, ids));
  const changes = digest.groups.map((it) => groupCard(it, ids));
  const cards = [
    section('blockers', 'What blocks', blockers),
    listSection('skipped', 'Skipped: not checked', digest.skipped.map(skippedItem)),
    listSection(
      'privileges',
      'New privileges',
      digest.privileges.map((it) => privilegeItem(it, title)),
    ),
    digest.images.length > 0 && section('images', 'Images', [imageTable(digest)]),
    section('changes', 'Changes', changes),
    digest.omitted !== undefined && markup`<p id="omitted"><i>${digest.omitted}</i></p>`,
    listSection('warnings', 'Warnings', digest.warnings.map(warningItem)),
  ];
  return markup`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${digest.summary}</title>
<style>${{ markup: STYLES }}</style>
</head>
<body>
<header><p class="brand">keelson ${title.toLowerCase()}</p>${headline(digest)}<p id="summary">${digest.summary}</p></header>
${filters(report)}
<main>
${scope(digest)}
${section('apps', 'Apps', appRows)}
${cards}
</main>
<script>${{ markup: SCRIPT }}</script>
</body>
</html>
`.markup;
}

function hashOf(source: string): string {
  return `'sha256-${createHash('sha256').update(source).digest('base64')}'`;
}

function headline({ apps, skipped, unreviewed }: Digest): Html {
  if (apps.has('failed')) return markup`<h1 class="failed">Not every app could be checked</h1>`;
  if (apps.has('blocked')) return markup`<h1 class="blocked">This change is blocked</h1>`;
  const answer = [...apps.keys()].every((outcome) => outcome === 'unchanged') ? 'Nothing changes' : 'Nothing blocks';
  return markup`<h1 class="added">${answer}${skipped.length + unreviewed.length > 0 && ' in what was checked'}</h1>`;
}

/** What the review left out and what it rests on. */
function scope({ unreviewed, repositoryFile: file, assumptions }: Digest): (Html | false)[] {
  return [
    listSection('unreviewed', 'Not reviewed', unreviewed.map(skippedItem)),
    listSection('repository-file', 'The repository file changes', file ? [repositoryFileItem(file)] : []),
    listSection('assumptions', 'Assumed', assumptions.map(assumptionItem)),
  ];
}

function filters({ apps }: AppsReport): Html {
  const changes = apps.flatMap((app) => app.changes).filter((it) => it.action !== 'unchanged' || it.risks.length > 0);
  const [risks, kinds] = [changes.flatMap((it) => it.risks), changes.map((it) => it.kind)];
  const select = (name: string, label: string, values: string[]): Html =>
    markup`<label>${label} <select name="${name}"><option value="">any</option>${[...new Set(values)].sort().map((it) => markup`<option value="${it}">${it}</option>`)}</select></label>`;
  return markup`<form role="search" autocomplete="off" hidden>
<input type="search" name="query" aria-label="Search" placeholder="Search apps, objects, fields and values">
${select('risk', 'Risk', risks)}
${select('kind', 'Kind', kinds)}
<button type="reset">Clear</button>
<output></output>
</form>`;
}

function appsRow(outcome: AppState, apps: AppReport[], ids: ReadonlyMap<AppReport, number>): Html {
  const chip = (app: AppReport): Html =>
    markup`<button type="button" value="${ids.get(app)}" aria-pressed="false" title="${app.path}">${describeApp(app)}</button>`;
  return markup`<details class="${outcome}"${outcome !== 'unchanged' && apps.length <= 60 && ' open'}><summary><b>${apps.length}</b> ${outcome}</summary><div class="chips">${apps.map(chip)}</div></details>\n`;
}

function section(id: string, heading: string, content: Html[]): Html | false {
  return content.length > 0 && markup`<section id="${id}"><h2>${heading}</h2>\n${content}</section>\n`;
}

function listSection(id: string, heading: string, items: Html[]): Html | false {
  return items.length > 0 && section(id, heading, [markup`<ul class="notes">${items}</ul>`]);
}
