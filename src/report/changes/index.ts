import type { AppsReport } from '../../pipeline/app-report.ts';
import type { Paint } from '../style.ts';
import type { Title } from './digest.ts';
import { changesMarkdown } from './markdown.ts';
import { changesText } from './text.ts';

export type ChangesFormat = 'text' | 'markdown';

/** A diff or a review, for people. */
export function changesReport(report: AppsReport, format: ChangesFormat, title: Title, paint: Paint): string {
  return format === 'text' ? changesText(report, paint, title) : changesMarkdown(report, title);
}
