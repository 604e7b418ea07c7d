import type { AppsReport } from '../../review/app-report.ts';
import { findingLine, skippedText } from '../findings-text.ts';
import type { Paint } from '../style.ts';
import type { Blocker } from './blockers.ts';
import { describeApp, describeCulprit, digestOf, firstOf, type Digest, type Title } from './digest.ts';
import { foldLines } from './fold-text.ts';

/** For a terminal, where the end is read first: the changes, what was skipped, what blocks, and the summary. */
export function changesText(report: AppsReport, paint: Paint, title: Title = 'Review'): string {
  const digest = digestOf(report, title);
  const paragraphs = [
    digest.folds.flatMap((fold) => foldLines(fold, title, paint)),
    digest.warnings.map(([first, ...more]) =>
      paint(findingLine(first!) + (more.length > 0 ? `, and ${more.length} more like it` : '')),
    ),
    skippedText(report.skipped, paint).split('\n').slice(0, -1),
    ...digest.blockers.map((blocker) => blockerLines(blocker, title, paint)),
    [...(title === 'Review' ? appLines(digest, paint) : []), paint(digest.summary, 'bold')],
  ];
  return paragraphs
    .filter((lines) => lines.length > 0)
    .map((lines) => `${lines.join('\n')}\n`)
    .join('\n');
}

function blockerLines(
  { label, culprits, message, source, hint, allow = [] }: Blocker,
  title: Title,
  paint: Paint,
): string[] {
  return [
    ...culprits.map((culprit) => `${paint(label, 'red')}: ${paint(describeCulprit(culprit, title), 'bold')}`),
    ...message.split('\n').map((line) => `  ${paint(line)}`),
    ...(source ? [`  ${paint('at:', 'blue')} ${paint(source)}`] : []),
    ...(hint ? [`  ${paint('help:', 'blue')} ${paint(hint)}${allow.length > 0 ? ':' : ''}`] : []),
    ...allow.map((line) => `    ${paint(line)}`),
  ];
}

function appLines({ apps }: Digest, paint: Paint): string[] {
  return [...apps].map(([outcome, group]) =>
    paint(`${group.length} ${outcome}: ${firstOf(group, 5, describeApp).join(', ')}`),
  );
}
