import { NoAnswerError } from '../../../util/errors.ts';
import { isObject, type Json, type JsonObject } from '../../../util/json.ts';
import { describeKind, isStringMap, kindOf, type GoValue } from './value.ts';

interface Types {
  any: Json;
  string: string;
  int: number;
  bool: boolean;
  slice: Json[];
  dict: JsonObject;
}

type Type = keyof Types;
type Arguments<T extends Type[]> = { [K in keyof T]: Types[T[K]] };

export type TemplateFunction = (args: GoValue[]) => GoValue;
export type Functions = Record<string, TemplateFunction>;

/** A function with Go's checks of the number and the types of its arguments. */
export function fn<const T extends Type[]>(types: T, run: (...args: Arguments<T>) => GoValue): TemplateFunction {
  return (args) => {
    if (args.length !== types.length) throw wrongCount(`${types.length}`, args);
    return run(...(types.map((type, at) => argument(type, args[at])) as Arguments<T>));
  };
}

export function variadic(least: number, run: (args: Json[]) => GoValue): TemplateFunction {
  return (args) => {
    if (args.length < least) throw wrongCount(`at least ${least}`, args);
    return run(args.map((value) => value ?? null));
  };
}

export function argument<T extends Type>(type: T, value: GoValue): Types[T];
export function argument(type: Type, value: GoValue): Json {
  if (type === 'any') return value ?? null;
  if (type === 'dict' && value === undefined) return {};
  const fits = type === 'dict' ? isObject(value) && !isStringMap(value) : kindOf(value) === type;
  if (!fits) throw new NoAnswerError(`expected ${type}, but got ${describeKind(value)}`);
  return type === 'int' ? Number(value) : value!;
}

function wrongCount(wanted: string, args: GoValue[]): NoAnswerError {
  return new NoAnswerError(`the number of arguments must be ${wanted}, not ${args.length}`);
}
