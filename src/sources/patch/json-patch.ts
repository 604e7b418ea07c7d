import { invalidAt } from '../../app/findings.ts';
import type { InputError } from '../../findings/finding.ts';
import { describeObject, type Manifest } from '../../kube/object.ts';
import { fromPointer, toPointer, type FieldPath } from '../../util/field-path.ts';
import { isEqual, isObject } from '../../util/json.ts';
import { didYouMean } from '../../util/suggest.ts';
import {
  entriesOf,
  itemsOf,
  nodeAt,
  sourcedList,
  sourcedMap,
  withNodeAt,
  type Sourced,
  type Span,
} from '../../yaml/sourced.ts';

const OPERATIONS = ['add', 'remove', 'replace', 'move', 'copy', 'test'];
const POINTER = /^(\/([^~/]|~[01])*)*$/;

export function patchError(at: Span, message: string, hint?: string): InputError {
  return invalidAt(at, 'patch', message, hint);
}

/** Applies the operations of RFC 6902. Throws an InputError at the first that fails, which quotes no value. */
export function applyJsonPatch(manifest: Manifest, operations: readonly Sourced[]): Sourced {
  const object = describeObject(manifest.value);
  return operations.reduce<Sourced>((root, operation) => apply(root, operation, object), manifest);
}

function apply(root: Sourced, operation: Sourced, object: string): Sourced {
  const member = (name: string): Sourced => {
    const node = nodeAt(operation, name);
    if (node) return node;
    throw patchError(operation, `this operation has no ${name}`, 'write {op: add, path: /spec/replicas, value: 2}');
  };
  const op = member('op');
  if (!OPERATIONS.includes(op.value as string)) throw patchError(op, `op must be one of ${OPERATIONS.join(', ')}`);
  const pointer = member('path');

  if (op.value === 'add') return add(root, pointer, member('value'), object);
  if (op.value === 'copy' || op.value === 'move') {
    const from = existing(root, member('from'), object);
    if (op.value === 'move' && toPointer(pathOf(pointer, root)).startsWith(`${toPointer(from)}/`))
      throw patchError(pointer, 'a field cannot move into itself');
    return add(op.value === 'move' ? remove(root, from, pointer) : root, pointer, nodeAt(root, ...from)!, object);
  }
  const path = existing(root, pointer, object);
  if (op.value === 'remove') return remove(root, path, pointer);
  if (op.value === 'replace') return withNodeAt(root, path, member('value'));
  if (isEqual(nodeAt(root, ...path)!.value, member('value').value)) return root;
  throw patchError(pointer, `the test fails: ${object} has another value at ${toPointer(path)}`);
}

function add(root: Sourced, pointer: Sourced, node: Sourced, object: string): Sourced {
  const path = pathOf(pointer, root);
  const [parentPath, step] = [path.slice(0, -1), path.at(-1)];
  if (step === undefined) return node;
  const parent = nodeAt(root, ...parentPath);
  if (isObject(parent?.value)) return withNodeAt(root, path, node, pointer);
  if (!parent || !Array.isArray(parent.value)) {
    const message = `${object} has no map or list at ${toPointer(parentPath)}`;
    throw patchError(pointer, message, 'add that first, or write the patch as a map');
  }
  const items = itemsOf(parent);
  const index = step === '-' ? items.length : step;
  if (typeof index !== 'number' || index > items.length) {
    const message = `${toPointer(parentPath)} of ${object} is a list of ${items.length}, with no position ${index}`;
    throw patchError(pointer, message, 'the position - is its end');
  }
  return withNodeAt(root, parentPath, sourcedList(items.toSpliced(index, 0, node), parent));
}

function remove(root: Sourced, path: FieldPath, at: Span): Sourced {
  const [parentPath, step] = [path.slice(0, -1), path.at(-1)];
  if (step === undefined)
    throw patchError(at, 'an operation cannot remove the whole object', 'write patch: {$patch: delete}');
  const parent = nodeAt(root, ...parentPath)!;
  const rest =
    typeof step === 'number'
      ? sourcedList(itemsOf(parent).toSpliced(step, 1), parent)
      : sourcedMap(new Map([...entriesOf(parent)].filter(([name]) => name !== step)), parent);
  return withNodeAt(root, parentPath, rest);
}

function existing(root: Sourced, pointer: Sourced, object: string): FieldPath {
  const path = pathOf(pointer, root);
  if (nodeAt(root, ...path)) return path;
  const hint = didYouMean(String(path.at(-1)), entriesOf(nodeAt(root, ...path.slice(0, -1))).keys());
  throw patchError(pointer, `${object} has no ${toPointer(path)}`, hint);
}

function pathOf(pointer: Sourced, root: Sourced): FieldPath {
  if (typeof pointer.value === 'string' && POINTER.test(pointer.value)) return fromPointer(pointer.value, root.value);
  throw patchError(pointer, 'this is not a JSON Pointer', 'write /metadata/labels/app; in a key, / is ~1 and ~ is ~0');
}
