// A card shows one change or blocker, and its members: the objects or apps that share it. The filters show and hide members.
import type { Finding } from '../../../findings/finding.ts';
import { describeRef } from '../../../kube/reference.ts';
import type { AppReport } from '../../../review/app-report.ts';
import { sourceOf, type Blocker, type Affected } from '../blockers.ts';
import { describeApp, describeGroup, hasNoDetails, type Digest } from '../digest.ts';
import type { ChangeGroup } from '../groups.ts';
import type { FieldView, Line } from '../lines.ts';
import { markup, type Html } from './template.ts';

/** The number by which the page knows each app. Undefined in a diff, which names none. */
export type AppIds = ReadonlyMap<AppReport, number> | undefined;

const LINE_TAGS: Record<Line['sign'], string> = { '-': 'del', '+': 'ins', ' ': 'span', '…': 'i' };

export function blockerCard({ label, affected, message, source, hint, allow }: Blocker, ids: AppIds): Html {
  return card('blocker', markup`<b class="badge">${label}</b>`, affected, ids, [
    message.split('\n').map((line) => markup`<p>${sentence(line)}</p>`),
    source !== undefined && markup`<p><b>At</b> <code>${source}</code></p>`,
    hint !== undefined && markup`<p><b>Fix</b> ${sentence(hint)}</p>`,
    allow && markup`<pre class="paste">${allow.map((line) => markup`${line}\n`)}</pre>`,
  ]);
}

export function groupCard(group: ChangeGroup, ids: AppIds): Html {
  const { action, members, risks, remarks, fields } = group;
  const affected = members.map((it) => ({ ...it, object: describeRef(it.change) }));
  const heading = markup`<b class="badge">${action}</b>${members.length > 1 && markup` <span>${describeGroup(group)}</span>`}`;
  const tags = risks.map((risk) => markup` <span class="tag">${risk}</span>`);
  const body = [
    remarks.map(({ label, text }) => markup`<p><b>${label}</b> ${sentence(text)}</p>`),
    fields.map(fieldBlock),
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
  const rows = lines.map(({ sign, text }) => markup`<${LINE_TAGS[sign]}>${sign} ${text}</${LINE_TAGS[sign]}>`);
  return markup`<div class="field"><code>${path}</code> <i>${remark}</i>${rows.length > 0 && markup`<pre>${rows}</pre>`}</div>`;
}

/** What a message puts in backticks is code. */
function sentence(text: string): Html {
  return markup`${text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? markup`<code>${part}</code>` : part))}`;
}
