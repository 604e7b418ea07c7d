// An app's keelson.schema.json: the app file's schema, with the values of each component's template.
import { readFileSync } from 'node:fs';
import { loadApp, type App, type Component } from '../app/app.ts';
import { environmentsOf, type AppFile } from '../app/app-file.ts';
import { findingsIn } from '../app/findings.ts';
import { packagePath } from '../files/package.ts';
import { InputError } from '../findings/finding.ts';
import { resolveTemplate } from '../sources/resolvers/template.ts';
import { isBuiltInTree } from '../template/built-in.ts';
import { readValuesFiles } from '../template/folder.ts';
import { EDITOR_SCHEMA_FILE } from '../template/starter.ts';
import { editorDefinitions } from '../template/values/for-editor.ts';
import { loadValuesSchema } from '../template/values/schema.ts';
import { groupBy } from '../util/group.ts';
import type { JsonObject } from '../util/json.ts';
import { stringifyJson } from '../yaml/json-text.ts';

/** A component in one environment. One that is no template has no definition, and may have any values. */
interface Use {
  environment: string | undefined;
  component: string;
  definition: string | undefined;
}

/** Throws an InputError if the app file, or the values of a template that it uses, cannot be read. */
export async function editorSchemaOf(file: AppFile): Promise<string> {
  const base = JSON.parse(readFileSync(packagePath(`schemas/${EDITOR_SCHEMA_FILE}`), 'utf8')) as {
    definitions: JsonObject;
  };
  const definitionByFolder = new Map<string, string>();

  async function define(component: Component, app: App): Promise<string | undefined> {
    if (component.type !== 'template') return undefined;
    try {
      const { tree, path } = resolveTemplate(component.source, app);
      const folder = tree.display(path);
      if (definitionByFolder.has(folder)) return definitionByFolder.get(folder);
      const { schema } = await loadValuesSchema(readValuesFiles(tree, path), { isTrusted: isBuiltInTree(tree) });
      const name = `values-${definitionByFolder.size + 1}`;
      Object.assign(base.definitions, editorDefinitions(schema, name));
      definitionByFolder.set(folder, name);
      return name;
    } catch (error) {
      const findings = findingsIn(error, component.source);
      // A render does not need a disabled component's template either.
      if (component.enabled) throw new InputError(findings);
      return undefined;
    }
  }

  const uses: Use[] = [];
  for (const environment of environmentsOf(file)) {
    const { app } = await loadApp(file, environment);
    for (const component of app.components)
      uses.push({ environment, component: component.name, definition: await define(component, app) });
  }
  const byEnvironment = [...file.environments.keys()].map((name) => [
    name,
    withValues(uses.filter((it) => it.environment === name)),
  ]);
  const environments = { properties: Object.fromEntries(byEnvironment), additionalProperties: withValues(uses) };
  return `${stringifyJson({ ...base, allOf: [withValues(uses), { properties: { environments } }] }, 2)}\n`;
}

/** Where environments give a component different templates, the values that they share may suit any. */
function withValues(uses: readonly Use[]): object {
  const components = [...groupBy(uses, (it) => it.component)].flatMap(([name, group]) => {
    const definitions = [...new Set(group.map((it) => it.definition))];
    if (definitions.includes(undefined)) return [];
    const references = definitions.map((it) => ({ $ref: `#/definitions/${it}` }));
    return [[name, { properties: { values: references.length === 1 ? references[0] : { anyOf: references } } }]];
  });
  return { properties: { components: { properties: Object.fromEntries(components) } } };
}
