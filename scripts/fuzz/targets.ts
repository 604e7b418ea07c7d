// For each parser: how to make an input, and what must hold for any input.
import assert from 'node:assert/strict';
import { assign, parseAssignment } from '../../src/app/assignment.ts';
import { SourceText } from '../../src/files/source-text.ts';
import { InputError } from '../../src/findings/finding.ts';
import { canonicalQuantity, compareQuantities, parseQuantity } from '../../src/kube/quantity.ts';
import { parseJqPath } from '../../src/sync/jq-path.ts';
import { NoAnswerError } from '../../src/util/errors.ts';
import { formatPath, fromPointer, parsePath, toPointer, valueAt } from '../../src/util/field-path.ts';
import { readConfig, readYaml } from '../../src/yaml/read.ts';
import { entriesOf, sourcedMap } from '../../src/yaml/sourced.ts';
import type { Random } from '../differential/random.ts';
import { checkValuesAreData, generatedTemplate } from './template.ts';
import { jumble } from './text.ts';
import { checkReadersAgree, generatedDocument, mutatedDocument, realDocuments } from './yaml.ts';

export interface FuzzTarget {
  make: (random: Random) => string;
  /** Throws if the input shows a bug. Returns whether the parser accepted it, since a run that accepts nothing tests little. */
  check: (input: string) => boolean | Promise<boolean>;
}

/** Inputs of up to `most` pieces, which are given with `·` between them. */
function jumbled(pieces: string, most: number): FuzzTarget['make'] {
  return (random) => jumble(random, pieces.split('·'), most);
}

const DOCUMENTS = realDocuments();
const makePath = jumbled('a·b·.a·.b·.·[·]·[0]·[1]·[a.b]·\\·\\.·/·~·0·-·é· ·.__proto__·[99999999999999999999999]', 5);
const makeSetting = jumbled('a·1·-·.·0·null·true·[·]·{·}·,·: ·"·=·\n·*·&·e9', 4);

export const TARGETS: Record<string, FuzzTarget> = {
  'yaml-generated': { make: generatedDocument, check: checkReadersAgree },
  'yaml-mutated': { make: (random) => mutatedDocument(random, DOCUMENTS), check: checkReadersAgree },
  'yaml-values': { make: generatedDocument, check: checkPlacedValues },
  set: { make: (random) => `web.${makePath(random)}=${makeSetting(random)}`, check: checkAssignment },
  'field-path': { make: makePath, check: checkFieldPath },
  quantity: { make: jumbled('0·1·5·000·1024·999999999·.·-·+·e·E·m·n·k·M·Ki·Gi·Ei· ', 5), check: checkQuantity },
  template: { make: generatedTemplate, check: checkValuesAreData },
  'jq-path': {
    make: jumbled(
      '.a·.b·.·[]·[0]·["a"]·."b"·."\\q"·[01]·?· | ·select(·select(.b == 1)·select(. != "x")·)·"·.__proto__',
      5,
    ),
    check: checkJqPath,
  },
};

/** A manifest's value is read first, and its positions later. Both readings must hold the same data. */
function checkPlacedValues(text: string): boolean {
  const { documents } = readYaml(new SourceText('input', text), 'kubectl');
  for (const document of documents) {
    if (document.entries) assert.deepEqual(sourcedMap(entriesOf(document), document).value, document.value);
  }
  return documents.length > 0;
}

const VALUES = readConfig(new SourceText('values', 'a: [{b: 1}, x]\nb: {a: y}\n'));
const SCHEMA = { properties: { a: { type: 'array' }, b: { type: 'object' } } };

/** Either it is rejected with a clear error, or the path has a value afterwards. */
function checkAssignment(argument: string): boolean {
  try {
    const assignment = parseAssignment(argument);
    const { value } = assign(VALUES, assignment, SCHEMA);
    assert.notEqual(valueAt(value, assignment.path), undefined);
    return true;
  } catch (error) {
    if (error instanceof InputError || error instanceof NoAnswerError) return false;
    throw error;
  }
}

function checkFieldPath(text: string): boolean {
  const path = parsePath(text);
  if (!path) return false;
  assert.deepEqual(fromPointer(toPointer(path), undefined), path.map(String));
  // The server's notation, which `formatPath` follows, cannot spell a key that holds a closing bracket.
  if (!path.some((step) => String(step).includes(']'))) assert.deepEqual(parsePath(formatPath(path)), path);
  return true;
}

function checkQuantity(text: string): boolean {
  const quantity = parseQuantity(text);
  if (!quantity) return false;
  const again = parseQuantity(canonicalQuantity(quantity));
  assert.ok(again, 'the canonical form is no quantity');
  // Like the server, the canonical form drops a decimal suffix beyond E.
  const hasSuffix = quantity.format !== 'decimal' || quantity.exponent < 21;
  if (hasSuffix) assert.equal(compareQuantities(quantity, again), 0);
  return true;
}

function checkJqPath(expression: string): boolean {
  const select = parseJqPath(expression);
  const steps = select?.(VALUES.value).flat() ?? [];
  assert.ok(
    steps.every((step) => typeof step === 'string' || Number.isInteger(step)),
    'a step is no key or position',
  );
  return select !== undefined;
}
