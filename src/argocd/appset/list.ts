import { mapValues, type JsonObject } from '../../util/json.ts';
import { decoded, optionalMap, optionalMaps, optionalString, parseData } from './data.ts';
import { flatten, type Generator } from './parameters.ts';

export const list: Generator = (spec, { isGo }) => {
  const elements = optionalMaps(spec.elements, 'elements');
  const more = parseData(optionalString(spec.elementsYaml, 'elementsYaml'), 'elementsYaml');
  return decoded([...(isGo ? elements : elements.map(plainElement)), ...optionalMaps(more, 'elementsYaml')]);
};

function plainElement({ values, ...others }: JsonObject): JsonObject {
  return flatten({ ...stringsOnly(others), values: stringsOnly(optionalMap(values, "an element's values")) });
}

function stringsOnly(map: JsonObject): JsonObject {
  return mapValues(map, (value, key) => optionalString(value, `without goTemplate, an element's ${key}`));
}
