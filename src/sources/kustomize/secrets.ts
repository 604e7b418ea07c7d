import { documentsIn } from '../../secrets/nested-yaml.ts';
import type { Masker } from '../../secrets/masker.ts';
import { privateKeysIn } from '../../secrets/private-keys.ts';
import { suspectsIn } from '../../secrets/suspects.ts';
import { mapsAt } from '../../util/field-path.ts';
import { isObject } from '../../util/json.ts';
import { nodeAt, type Sourced } from '../../yaml/sourced.ts';
import { learnChartSecrets, marksSecrets, suspectsInChart } from '../helm/secrets.ts';
import type { Build } from './build.ts';
import { chartValuesIn, textsOf } from './given-values.ts';
import { fieldsOf, generatorInputs, strings } from './kustomization.ts';

/** A line of base64 below a full one, or a token on a line of its own. A variable without a value has a name in capitals. */
const WRAPPED_REST =
  /^(?![A-Z\d_]+=?\r?$)(?:(?<=[A-Za-z\d+/_-]{60}\r?\n)(?:[\w+/-]+(?=\r?$)|(?:[\w+/-]{4})*(?:[\w+/-]{2}(?===\r?$)|[\w+/-]{3}(?==\r?$)))|(?=.*\d[a-z])[\w+/.-]{12,}(?=\r?$))/gm;

/** kustomize's errors quote its input, and a failed build prints no Secret. So the values to mask are found in the input. */
export function learnSecrets(build: Build, masker: Masker): void {
  learnSecretInputs(build, /Secret|stringData|kind: *["']?Application/, masker);
  const { charts, settings } = build;
  masker.addValue([[...charts.values()].flatMap(suspectsInChart), suspectsIn(settings.flatMap(chartValuesIn))]);
}

/** A Secret that is marked as local configuration is not printed, but its values may be copied into what is. */
export function learnUnprintedSecrets(build: Build, masker: Masker): void {
  const copiesValues = build.settings.some(({ document }) => fieldsOf(document, 'replacements', 'vars').length > 0);
  if (copiesValues) learnSecretInputs(build, /config\.kubernetes\.io\/local-config/, masker);
}

/** kustomize makes a key of each line of a private key or of wrapped base64 in an env file, and no object then holds it whole. */
export function learnSplitKeys({ inspected }: Build, masker: Masker): void {
  for (const file of inspected.filter(({ content }) => content === 'env')) {
    const text = Buffer.from('tree' in file ? file.tree.readBytes(file.path) : file.bytes).toString();
    for (const span of privateKeysIn(text)) masker.addWriteOnly(text.slice(...span).split(/=*\r?\n/));
    // dotenv lets a quoted value run over several lines, and kustomize does not.
    masker.addWriteOnly(text.replace(/["'](?=\r?$)/gm, '').match(WRAPPED_REST) ?? []);
  }
}

/** The generators' values, and the Secrets in each text that has this `mark`. */
function learnSecretInputs({ copies, settings }: Build, mark: RegExp, masker: Masker): void {
  const learnObjects = (text: string): void => {
    const objects = (mark.test(text) ? documentsIn(text) : []).flatMap((it) => [it, ...mapsAt(it, 'items')]);
    for (const object of objects.filter(isObject)) masker.addObject(object);
  };
  for (const { tree } of copies) {
    for (const path of [...tree.reads].filter((it) => tree.storage.kind(it) === 'file'))
      learnObjects(Buffer.from(tree.readBytes(path)).toString());
  }
  for (const { document, folder } of settings) {
    const patches = [document, ...fieldsOf(document, 'patches')].flatMap((it) =>
      fieldsOf(it, 'patch', 'patchesStrategicMerge'),
    );
    for (const { value } of strings(patches)) learnObjects(value);
    for (const generator of secretGenerators(document)) {
      const files = textsOf(generatorInputs(generator), folder);
      const literals = strings(fieldsOf(generator, 'literals')).map(({ value }) => value);
      const pairs = [...literals, ...files.flatMap((text) => text.split('\n'))];
      const values = pairs.map((pair) => pair.slice(pair.indexOf('=') + 1));
      // kustomize strips the quotes of a literal.
      masker.addValue([...files, ...values, ...values.map((it) => it.replace(/^(["'])(.*)\1$/s, '$2'))]);
    }
  }
}

/** The `writeOnly` values of the charts that kustomize inflates. Each chart's marks are tried on the values of all. */
export function learnWriteOnlyOfCharts({ charts, settings }: Build, masker: Masker): void {
  for (const chart of [...charts.values()].filter(marksSecrets))
    for (const values of [{}, ...settings.flatMap(chartValuesIn)]) learnChartSecrets(chart, { values }, masker);
}

function secretGenerators(document: Sourced): Sourced[] {
  return nodeAt(document, 'kind')?.value === 'SecretGenerator' ? [document] : fieldsOf(document, 'secretGenerator');
}
