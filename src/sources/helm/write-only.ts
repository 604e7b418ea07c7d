import { posix } from 'node:path';
import { SourceText } from '../../files/source-text.ts';
import { isWriteOnly } from '../../schema/walk.ts';
import type { Masker } from '../../secrets/masker.ts';
import { learnWriteOnly, writeOnlyNames } from '../../secrets/values.ts';
import { parsePath } from '../../util/field-path.ts';
import { readYaml } from '../../yaml/read.ts';
import { writeYaml } from '../../yaml/write.ts';
import { chartsIn, textOf, type Chart } from './chart.ts';
import type { HelmOptions } from './helm.ts';
import { valuesSchemaOf } from './values-schema.ts';

/** Tells the masker of the values that a chart's schema marks `writeOnly`, in every layer that sets one. */
export function learnChartSecrets(chart: Chart, options: HelmOptions, masker: Masker): void {
  const textIn = (it: Chart, name: string): string => {
    const file = posix.join(it.folder.path, name);
    return it.files.has(file) ? textOf(it, file) : '';
  };
  if (!chartsIn(chart).some((it) => textIn(it, 'values.schema.json').includes('writeOnly'))) return;
  const schema = valuesSchemaOf(chart);
  const { valueFiles = [], values = {}, parameters = [] } = options;
  masker.addWriteOnlyNames(writeOnlyNames(schema) ?? []);
  const texts = [textIn(chart, 'values.yaml'), typeof values === 'string' ? values : writeYaml(values)];
  for (const layer of [...texts.map((text) => new SourceText('', text)), ...valueFiles.map((it) => it.read())])
    for (const document of readYaml(layer, 'kubectl').documents) learnWriteOnly(document, schema, masker);
  for (const { name, value } of parameters) if (isWriteOnly(schema, parsePath(name) ?? [])) masker.addWriteOnly(value);
}
