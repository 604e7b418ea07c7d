import type { AppsReport } from '../../review/app-report.ts';
import type { Paint } from '../style.ts';
import type { Title } from './digest.ts';
import { changesHtml } from './html/page.ts';
import { changesMarkdown } from './markdown.ts';
import { changesText } from './text.ts';

export type ChangesFormat = 'text' | 'markdown' | 'html';

/** A diff or a review, for people. */
export function changesReport(report: AppsReport, format: ChangesFormat, title: Title, paint: Paint): string {
  if (format === 'text') return changesText(report, paint, title);
  return (format === 'html' ? changesHtml : changesMarkdown)(report, title);
}
