// A card shows one change or blocker, and its members: the objects or apps that share it. The filters show and hide members.
import type { Finding } from '../../../findings/finding.ts';
import { describeRef } from '../../../kube/reference.ts';
import type { AppReport } from '../../../review/app-report.ts';
import { count } from '../../style.ts';
import { sourceOf, type Blocker, type Affected } from '../blockers.ts';
import {
  describeApp,
  describeAppChange,
  describeGroup,
  hasNoDetails,
  usersOf,
  type Digest,
  type Title,
} from '../digest.ts';
import type { ChangeGroup } from '../groups.ts';
import type { FieldView, Line } from '../lines.ts';
import { markup, type Html } from './template.ts';

/** The number by which the page knows each app. Undefined in a diff, which names none. */
export type AppIds = ReadonlyMap<AppReport, number> | undefined;

const LINE_TAGS: Record<Line['sign'], string> = { '-': 'del', '+': 'ins', ' ': 'span', '…': 'i' };
const UNFOLDED_LINES = 40;

export function blockerCard({ label, affected, message, source, hint, allow }: Blocker, ids: AppIds): Html {
  return card('blocker', markup`<b class="badge">${label}</b>`, affected, ids, [
    message.split('\n').map((line) => markup`<p>${sentence(line)}</p>`),
    source !== undefined && markup`<p><b>At</b> <code>${source}</code></p>`,
    hint !== undefined && markup`<p><b>Fix</b> ${sentence(hint)}</p>`,
    allow && markup`<pre class="paste">${allow.map((line) => markup`${line}\n`)}</pre>`,
  ]);
}

export function groupCard(group: ChangeGroup, ids: AppIds): Html {
  const { action, members, risks, remarks, fields, content } = group;
  const affected = members.map((it) => ({ ...it, object: describeRef(it.change) }));
  const heading = markup`<b class="badge">${action}</b>${members.length > 1 && markup` <span>${describeGroup(group)}</span>`}`;
  const tags = risks.map((risk) => markup` <span class="tag">${risk}</span>`);
  const body = [
    remarks.map(({ label, text }) => markup`<p><b>${label}</b> ${sentence(text)}</p>`),
    fields.map(fieldBlock),
    content.length > 0 && contentBlock(group),
  ];
  return card(action, heading, affected, ids, hasNoDetails(group) ? undefined : body, tags);
}

export function warningItem(findings: Finding[]): Html {
  const { rule, message, hint } = findings[0]!;
  const objects = [...new Set(findings.flatMap(({ object }) => object ?? []))].join(', ');
  return markup`<li><code>${sourceOf(findings[0]!)}</code> ${sentence(message)}${hint && markup`; ${sentence(hint)}`} <span class="tag">${rule}</span><small>${objects}</small></li>`;
}

export function skippedItem({ reason, names }: Digest['skipped'][number]): Html {
  return markup`<li>${sentence(reason)}<small>${names.join(', ')}</small></li>`;
}

export function assumptionItem(assumption: string): Html {
  return markup`<li>${assumption}</li>`;
}

export function repositoryFileItem({ name, fields }: NonNullable<Digest['repositoryFile']>): Html {
  return markup`<li><p><code>${name}</code> decides what is reviewed.</p>${fields.map(fieldBlock)}</li>`;
}

export function privilegeItem({ message, members }: Digest['privileges'][number], title: Title): Html {
  return markup`<li>${message}<small>${members.map((it) => describeAppChange(it, title)).join(', ')}</small></li>`;
}

export function imageTable({ images, title }: Digest): Html {
  const version = (text: string | undefined, absent: string): Html =>
    text ? markup`<code>${text}</code>` : markup`<i>${absent}</i>`;
  const rows = images.map(
    (it) =>
      markup`<tr><td><code>${it.image}</code></td><td>${version(it.from, 'new')}</td><td>${version(it.to, 'removed')}</td><td><small>${usersOf(it, title).join(', ')}</small></td></tr>`,
  );
  return markup`<table><thead><tr><th>Image</th><th>From</th><th>To</th><th>In</th></tr></thead><tbody>${rows}</tbody></table>`;
}

type Body = Parameters<typeof markup>[1];

function card(tone: string, heading: Html, members: readonly Affected[], ids: AppIds, body: Body, tags?: Html[]): Html {
  const alone = members.length === 1;
  return markup`<article class="${tone}"><h3>${heading}${alone && markup` ${member('span', members[0]!, ids)}`}${tags}</h3>${
    !alone &&
    markup`<ul class="members" tabindex="0" aria-label="Affected">${members.map((it) => member('li', it, ids))}</ul>`
  }${body && markup`<div class="body">${body}</div>`}</article>\n`;
}

function member(tag: string, { app, object, change }: Affected, ids: AppIds): Html {
  const place = ids && object !== undefined && markup` <span class="place">in ${describeApp(app)}</span>`;
  return markup`<${tag} data-app="${ids?.get(app)}" data-kind="${change?.kind}" data-risks="${change?.risks.join(' ')}">${object ?? describeApp(app)}${place}</${tag}>`;
}

function fieldBlock({ path, remark, lines }: FieldView): Html {
  return markup`<div class="field"><code>${path}</code> <i>${remark}</i>${lines.length > 0 && linesBlock(lines)}</div>`;
}

function contentBlock({ action, content }: ChangeGroup): Html {
  const isOpen = action !== 'delete' && content.length <= UNFOLDED_LINES;
  return markup`<details${isOpen && ' open'}><summary>${count(content.length, 'line')}</summary>${linesBlock(content)}</details>`;
}

function linesBlock(lines: readonly Line[]): Html {
  return markup`<pre>${lines.map(({ sign, text }) => markup`<${LINE_TAGS[sign]}>${sign} ${text}</${LINE_TAGS[sign]}>`)}</pre>`;
}

/** What a message puts in backticks is code. */
function sentence(text: string): Html {
  return markup`${text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? markup`<code>${part}</code>` : part))}`;
}
