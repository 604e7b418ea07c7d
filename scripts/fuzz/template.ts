// Templates with values in every place, to show that a value stays data wherever its marker lands.
import assert from 'node:assert/strict';
import { PreviewStorage } from '../../src/files/new-files.ts';
import { SourceText } from '../../src/files/source-text.ts';
import { FileTree } from '../../src/files/tree.ts';
import { InputError } from '../../src/findings/finding.ts';
import { Masker } from '../../src/secrets/masker.ts';
import { loadTemplate, type Template } from '../../src/template/template.ts';
import { isObject, type Json } from '../../src/util/json.ts';
import { sourced } from '../../src/yaml/sourced.ts';
import type { Random } from '../differential/random.ts';
import { mutate } from './text.ts';
import { generatedDocument } from './yaml.ts';

const TAG = '{{values.text}}';
const PIECES = [
  TAG,
  TAG,
  TAG,
  ` ${TAG} `,
  'zq0x0_',
  '\\',
  '{{',
  '}}',
  '{{~values.text~}}',
  '{{#if values.text}}a{{/if}}',
];
const HARMLESS = 'HARMLESS';
const HOSTILE = 'x"\'\\n: [{#\n---\n- &a *b zq0x0_ $& {{c}}';

export function generatedTemplate(random: Random): string {
  const body = mutate(random, generatedDocument(random), PIECES).replace(/^(?=.)/gm, '  ');
  return `apiVersion: v1\nkind: Test\nmetadata: {name: test}\nspec:\n${body}`;
}

/** Hostile text must give what harmless text gives, but for the text itself. */
export async function checkValuesAreData(text: string): Promise<boolean> {
  const template = await ignoringInputErrors(() => load(text));
  const harmless = template && (await ignoringInputErrors(() => render(template, HARMLESS)));
  if (!template || !harmless) return false;
  assert.deepEqual(render(template, HOSTILE), withHostileText(harmless));
  return true;
}

async function ignoringInputErrors<T>(step: () => T | Promise<T>): Promise<T | undefined> {
  try {
    return await step();
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

function load(text: string): Promise<Template> {
  const files = new Map([
    ['fuzzed/values.schema.yaml', Buffer.from('type: object\n')],
    ['fuzzed/test.yaml.hbs', Buffer.from(text)],
  ]);
  return loadTemplate(new FileTree(new PreviewStorage(import.meta.dirname, import.meta.dirname, files)), 'fuzzed');
}

function render(template: Template, text: string): Json {
  const manifests = template.render({
    values: sourced({ text }, { source: new SourceText('values', ''), start: 0, end: 0 }),
    component: 'test',
    app: { name: 'test', namespace: undefined, environment: undefined },
    cluster: { version: () => undefined, hasApi: () => undefined },
    unknown: [],
    secrets: [],
    masker: new Masker(),
  });
  return manifests.map(({ value }) => value);
}

function withHostileText(value: Json): Json {
  const swap = (text: string): string => text.split(HARMLESS).join(HOSTILE);
  if (typeof value === 'string') return swap(value);
  if (Array.isArray(value)) return value.map(withHostileText);
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, child]) => [swap(key), withHostileText(child)]));
}
