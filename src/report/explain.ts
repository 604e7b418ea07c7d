import type { Explanation, TemplateSummary } from '../commands/explain.ts';
import type { ValueOutline } from '../template/values/outline.ts';
import type { Json } from '../util/json.ts';
import { wrap } from '../util/wrap.ts';
import { writeJson } from '../yaml/json-text.ts';
import { code, prose, table } from './markdown.ts';
import type { Paint } from './style.ts';

const WIDTH = 100;

export function templatesText(templates: readonly TemplateSummary[], paint: Paint): string {
  const width = Math.max(...templates.map(({ template }) => template.length));
  return templates.map((it) => `${paint(it.template.padEnd(width), 'bold')}  ${paint(it.summary ?? '')}\n`).join('');
}

export function explanationText({ template, description, values }: Explanation, paint: Paint): string {
  const indented = (text: string | null): string[] => wrap(text ?? '', WIDTH - 4).map((line) => `    ${paint(line)}`);
  const entries = values.flatMap((value) => [
    `${paint(value.path, 'bold')}  ${paint(factsOf(value), 'dim')}`,
    ...indented(value.description),
    ...indented(value.allowed && `One of: ${value.allowed.map(literal).join(', ')}`),
  ]);
  const lines = [paint(template, 'bold'), ...indented(description), ''];
  return `${[...lines, ...(values.length > 0 ? entries : ['It names no values.'])].join('\n')}\n`;
}

export function templatesMarkdown(templates: readonly TemplateSummary[]): string {
  const rows = templates.map(({ template, summary }) => [code(template), prose(summary ?? '')]);
  return table(['template', 'summary'], rows);
}

export function valuesMarkdown(values: readonly ValueOutline[]): string {
  const rows = values.map(({ path, type, required, default: fallback, description, allowed }) => [
    code(path),
    type,
    required ? '**required**' : fallback === null ? '' : code(literal(fallback)),
    [prose(description ?? ''), allowed ? `One of ${allowed.map((it) => code(literal(it))).join(', ')}.` : '']
      .join(' ')
      .trim(),
  ]);
  return table(['value', 'type', 'default', 'description'], rows);
}

function factsOf({ type, required, default: fallback }: ValueOutline): string {
  if (required) return `${type}, required`;
  return fallback === null ? type : `${type}, default ${literal(fallback)}`;
}

/** JSON, which is YAML too, but without the quotes around a plain word. */
function literal(value: Json): string {
  const isWord = typeof value === 'string' && /^(?!(?:true|false|null)$)[a-z/][\w./-]*$/i.test(value);
  return isWord ? value : writeJson(value);
}
