import { SourceText } from '../../files/source-text.ts';
import type { Masker } from '../../secrets/masker.ts';
import { isObject } from '../../util/json.ts';
import { readYaml } from '../../yaml/read.ts';
import { nodeAt, type Sourced } from '../../yaml/sourced.ts';
import type { Closure } from './closure.ts';
import { fieldsOf, generatorInputs, strings } from './kustomization.ts';

/** kustomize quotes its input when it fails, and has then printed no Secret for the masker to learn from. */
export function learnSecrets({ tree, settings }: Closure, masker: Masker): void {
  const textOf = (path: string): string => Buffer.from(tree.readBytes(path)).toString();
  const learnObjects = (text: string): void => {
    if (!text.includes('Secret')) return;
    for (const { value } of readYaml(new SourceText('', text), 'kubectl').documents)
      if (isObject(value)) masker.addObject(value);
  };
  for (const path of [...tree.reads].filter((it) => tree.storage.kind(it) === 'file')) learnObjects(textOf(path));

  for (const { document, folder } of settings) {
    const patches = [document, ...fieldsOf(document, 'patches')].flatMap((it) =>
      fieldsOf(it, 'patch', 'patchesStrategicMerge'),
    );
    for (const { value } of strings(patches)) learnObjects(value);
    for (const generator of secretGenerators(document)) {
      const files = generatorInputs(generator).map(({ value }) => textOf(tree.join(folder, value)));
      const literals = strings(fieldsOf(generator, 'literals')).map(({ value }) => value);
      const pairs = [...literals, ...files.flatMap((text) => text.split('\n'))];
      masker.addValue([...files, ...pairs.map((pair) => pair.slice(pair.indexOf('=') + 1))]);
    }
  }
}

function secretGenerators(document: Sourced): Sourced[] {
  return nodeAt(document, 'kind')?.value === 'SecretGenerator' ? [document] : fieldsOf(document, 'secretGenerator');
}
