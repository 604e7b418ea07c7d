import { errorAt, type Finding } from '../../findings/finding.ts';
import { entriesOf, itemsOf, locationOf, type Sourced } from '../../yaml/sourced.ts';
import { chartFile, chartsIn, type Chart } from './chart.ts';

const FOLLOWED = new Set(['$ref', '$dynamicRef', '$recursiveRef', '$schema']);
const BUILT_INTO_HELM = /^https?:\/\/json-schema\.org\/(draft-0[467]\/|draft\/(2019-09|2020-12)\/)?schema#?$/;

/** helm fetches what a schema refers to, and looks for a relative reference at the root of the machine. */
export function outsideReferences(chart: Chart): Finding[] {
  return chartsIn(chart)
    .flatMap(({ folder }) => chartFile(folder, 'values.schema.json') ?? [])
    .flatMap(referencesIn);
}

/** Even `default` and `examples` are searched, since a reference within the file can make a schema of them. */
function referencesIn(node: Sourced): Finding[] {
  return [
    ...itemsOf(node).flatMap(referencesIn),
    ...[...entriesOf(node)].flatMap(([key, { node: child }]) => {
      if (!FOLLOWED.has(key) || typeof child.value !== 'string') return referencesIn(child);
      if (child.value.startsWith('#') || BUILT_INTO_HELM.test(child.value)) return [];
      const hint = 'copy what it names into the schema, or set skipSchemaValidation';
      return errorAt(
        locationOf(child),
        'remote-source',
        `${key} leads out of the schema, and nothing is fetched`,
        hint,
      );
    }),
  ];
}
