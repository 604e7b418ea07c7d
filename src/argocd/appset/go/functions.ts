import { NoAnswerError, Unsupported } from '../../../util/errors.ts';
import { own } from '../../../util/json.ts';
import { BUILT_IN } from './functions-built-in.ts';
import { DATA } from './functions-data.ts';
import { REGEX } from './functions-regex.ts';
import { TEXT } from './functions-text.ts';
import type { Functions, TemplateFunction } from './signature.ts';
import type { Value } from './value.ts';

const FUNCTIONS: Functions = { ...BUILT_IN, ...DATA, ...REGEX, ...TEXT };
/** Sprig has these, and Argo CD takes them out. */
const REMOVED = new Set(['env', 'expandenv', 'getHostByName']);

export function functionNamed(name: string): TemplateFunction {
  if (REMOVED.has(name)) throw new NoAnswerError(`Argo CD has no template function ${name}`);
  const found = own(FUNCTIONS, name);
  if (!found) throw new Unsupported(`keelson does not know the template function ${name}`);
  return found;
}

export function call(name: string, args: Value[]): Value {
  try {
    return functionNamed(name)(args);
  } catch (error) {
    throw error instanceof NoAnswerError ? new NoAnswerError(`${name}: ${error.message}`) : error;
  }
}
