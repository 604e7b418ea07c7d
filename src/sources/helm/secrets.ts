import { posix } from 'node:path';
import { SourceText } from '../../files/source-text.ts';
import { isError } from '../../findings/finding.ts';
import type { Schema } from '../../schema/schema.ts';
import { isWriteOnly, SCHEMA_LISTS, SCHEMA_MAPS, schemasAt } from '../../schema/walk.ts';
import { credentialsUnder } from '../../secrets/credentials.ts';
import { GO_TEMPLATE, labelsOf } from '../../secrets/labels.ts';
import { looseEntries } from '../../secrets/loose-entries.ts';
import type { Masker } from '../../secrets/masker.ts';
import { documentsIn } from '../../secrets/nested-yaml.ts';
import { withItems } from '../../secrets/parameters.ts';
import { readsAsName, suspectsIn } from '../../secrets/suspects.ts';
import { learnWriteOnly, writeOnlyNames } from '../../secrets/values.ts';
import { unlessUnreadable } from '../../util/errors.ts';
import { fromPointer, parsePath, valueAt } from '../../util/field-path.ts';
import { isObject, mapsIn, mapValues, type Json } from '../../util/json.ts';
import { readYaml } from '../../yaml/read.ts';
import { writeYaml } from '../../yaml/write.ts';
import type { Input } from '../source.ts';
import { chartsIn, templatesOf, textOf, type Chart } from './chart.ts';
import type { HelmOptions } from './helm.ts';
import { namedFiles } from './named-files.ts';

type GivenValues = Pick<HelmOptions, 'valueFiles' | 'values' | 'parameters' | 'fileParameters'>;

export function marksSecrets(chart: Chart): boolean {
  return chartsIn(chart).some((it) => textIn(it, 'values.schema.json').includes('writeOnly'));
}

/** Tells the masker of credentials in file parameters, and of the values that a chart's schema marks `writeOnly`, in every layer. */
export function learnChartSecrets(chart: Chart, given: GivenValues, masker: Masker): void {
  const textOfFile = ({ file }: { file: Input<Uint8Array> }): string => Buffer.from(file.read()).toString();
  masker.addValue(given.fileParameters?.flatMap((it) => credentialsUnder(it.name, textOfFile(it))));
  if (!marksSecrets(chart)) return;
  const learn = (text: string, schema: Schema, name = ''): void => {
    const { documents, findings } = readYaml(new SourceText(name, text), 'kubectl');
    for (const it of documents) learnWriteOnly(it, schema, masker);
    // In text that does not parse, only a value's own key is known.
    const entries = findings.some(isError) ? looseEntries(text) : [];
    masker.addWriteOnly(entries.filter(([key]) => writeOnlyNames(schema)?.includes(key)).map(([, value]) => value));
  };
  const schema = marksOf(chart);
  for (const it of chartsIn(chart)) learn(textIn(it, 'values.yaml'), it === chart ? schema : marksOf(it));

  const { valueFiles = [], values = {}, parameters = [], fileParameters = [] } = given;
  const names = writeOnlyNames(schema) ?? [];
  const templates = chartsIn(chart).flatMap((it) => templatesOf(it).map((file) => textOf(it, file)));
  masker.addWriteOnlyNames([...names, ...labelsOf(names, templates, GO_TEMPLATE)]);
  learn(typeof values === 'string' ? values : writeYaml(values), schema);
  // The render reports a file that cannot be read.
  for (const { name, text } of valueFiles.flatMap((it) => unlessUnreadable(() => it.read()) ?? []))
    learn(text, schema, name);
  // The parameter may be a list of marked items.
  const isMarked = ({ name }: { name: string }): boolean => isWriteOnly(schema, [...(parsePath(name) ?? []), 0]);
  masker.addWriteOnly(parameters.filter(isMarked).flatMap(({ value }) => withItems(value)));
  masker.addWriteOnly(fileParameters.filter(isMarked).map(textOfFile));
}

/** What may be secret in a chart and each chart below it: in its values.yaml, and in the files that its templates name. */
export function suspectsInChart(top: Chart): string[] {
  return chartsIn(top).flatMap((chart) => [
    ...suspectsIn(documentsIn(textIn(chart, 'values.yaml'))),
    // A dashboard has ordinary words under `key`.
    ...suspectsIn(namedFiles(chart).map((file) => textOf(chart, file))).filter((it) => !readsAsName(it)),
  ]);
}

/** A schema that only says which of a chart's values are `writeOnly`. Its subcharts also read its `global`. */
function marksOf(chart: Chart): Schema {
  const below = [...chart.subcharts].map(([name, subchart]): Schema => {
    const marks = marksOf(subchart);
    return { properties: { global: { allOf: schemasAt(marks, ['global']) }, [name]: marks } };
  });
  return { allOf: [marksIn(documentsIn(textIn(chart, 'values.schema.json'))[0]), ...below] };
}

/** Only the `writeOnly` marks of a JSON Schema. The result may contain itself, through `$ref`. */
export function marksIn(root: Json | undefined): Schema {
  const linked = new Map<Json, Schema>();
  function link(written: Json | undefined): Schema {
    if (!isObject(written)) return {};
    if (linked.has(written)) return linked.get(written)!;
    const { $ref, writeOnly, then, else: otherwise } = written;
    const schema: Schema = writeOnly === true ? { writeOnly } : {};
    linked.set(written, schema);
    for (const key of SCHEMA_MAPS) if (isObject(written[key])) schema[key] = mapValues(written[key], link);
    for (const key of ['items', 'additionalProperties'] as const)
      if (isObject(written[key])) schema[key] = link(written[key]);
    if (isObject(written.unevaluatedProperties)) schema.additionalProperties ??= link(written.unevaluatedProperties);
    const positional = [
      ...mapsIn(written.items),
      ...mapsIn(written.prefixItems),
      ...mapsIn([written.contains ?? null]),
    ];
    if (positional.length > 0) schema.items = { anyOf: [schema.items ?? {}, ...positional.map(link)] };
    const dependent = [written.dependencies, written.dependentSchemas].filter(isObject).flatMap(Object.values<Json>);
    const target = typeof $ref === 'string' ? valueAt(root, fromPointer($ref, root)) : undefined;
    schema.anyOf = [target, then, otherwise, ...dependent, ...SCHEMA_LISTS.flatMap((key) => mapsIn(written[key]))]
      .filter(isObject)
      .map(link);
    return schema;
  }
  return link(root);
}

function textIn(chart: Chart, name: string): string {
  const file = posix.join(chart.folder.path, name);
  return chart.files.has(file) ? textOf(chart, file) : '';
}
