import { builtInNames } from '../template/built-in.ts';
import { readValuesFiles } from '../template/folder.ts';
import { descriptionOf, outlineValues, type ValueOutline } from '../template/values/outline.ts';
import { loadValuesSchema } from '../template/values/schema.ts';
import { findTemplate } from '../workspace/named-template.ts';
import type { InputOptions } from '../workspace/options.ts';
import { Run } from '../workspace/run.ts';

export interface TemplateSummary {
  /** As an app file names it. */
  template: string;
  /** The first sentence of its description. */
  summary: string | null;
}

export interface Explanation extends TemplateSummary {
  description: string | null;
  values: ValueOutline[];
}

export async function listTemplates(): Promise<TemplateSummary[]> {
  const all = await Promise.all(builtInNames().map((name) => explain(name)));
  return all.map(({ template, summary }) => ({ template, summary }));
}

/** What a built-in template or a template folder takes. Throws an InputError if its schema is broken. */
export function explain(template: string, options: Pick<InputOptions, 'cwd'> = {}): Promise<Explanation> {
  return Run.start(options, async (run) => {
    const { pinned, folder } = findTemplate(template, run.paths);
    const { schema } = await loadValuesSchema(readValuesFiles(folder.tree, folder.path));
    const description = descriptionOf([schema]) ?? null;
    const summary = description?.split(/(?<=\.) (?=[A-Z])/)[0] ?? null;
    return { template: pinned ?? template, summary, description, values: outlineValues(schema) };
  });
}
