import { BLOCKING_RISKS } from '../../diff/risks/blocking.ts';
import { NoAnswerError } from '../../util/errors.ts';
import { isObject, type Json, type JsonObject } from '../../util/json.ts';
import { didYouMean } from '../../util/suggest.ts';
import { tryParseJson } from '../../yaml/json-text.ts';

const PARAMETER_NAMES = ['env', 'values', 'set', 'validate', 'allow'];
/** What the live guard can be told to let through. */
export const ALLOWABLE = [...BLOCKING_RISKS, 'rejected'];

/** An Application's `plugin.parameters`. */
export interface PluginParameters {
  env: string | undefined;
  values: string[];
  /** Each is `COMPONENT.KEY=VALUE`. */
  set: string[];
  validate: boolean;
  allow: string[];
}

/** Reads `ARGOCD_APP_PARAMETERS`, which is unset, `null` or a list. */
export function parametersInVariable(json: string | undefined): PluginParameters {
  const list = json?.trim() ? tryParseJson(json) : null;
  if (list === undefined) throw new NoAnswerError('ARGOCD_APP_PARAMETERS is not JSON');
  return readParameters(list);
}

/** An entry may hold several shapes or none: the UI leaves empty ones behind. */
export function readParameters(list: Json): PluginParameters {
  const entries = list ?? [];
  if (!Array.isArray(entries) || !entries.every(isObject))
    throw new NoAnswerError('the plugin parameters must be a list of maps');
  for (const { name } of entries)
    expectOneOf(typeof name === 'string' ? name : '', PARAMETER_NAMES, 'plugin parameter');
  const given = (name: string): string[] =>
    entries.filter((entry) => entry.name === name).flatMap((entry) => itemsOf(entry, name));
  const single = (name: string): string | undefined => {
    const [first, other] = new Set(given(name));
    if (other !== undefined) throw new NoAnswerError(`the plugin parameter ${name} has more than one value`);
    return first;
  };

  const validate = single('validate') ?? 'true';
  expectOneOf(validate, ['true', 'false'], 'value of the plugin parameter validate:');
  const allow = given('allow').flatMap((item) => item.split(',').map((risk) => risk.trim()));
  for (const risk of allow) expectOneOf(risk, ALLOWABLE, 'value of the plugin parameter allow:');
  return { env: single('env'), values: given('values'), set: given('set'), validate: validate === 'true', allow };
}

function itemsOf({ string, array, map }: JsonObject, name: string): string[] {
  const pairs = isObject(map) ? Object.entries(map) : [];
  if (pairs.length > 0 && name !== 'set') throw new NoAnswerError(`the plugin parameter ${name} does not take a map`);
  const items = [string ?? '', ...[array ?? []].flat()];
  if (
    ![...items, ...pairs.map(([, value]) => value)].every((it) => typeof it === 'string') ||
    (map && !isObject(map))
  ) {
    throw new NoAnswerError(`the plugin parameter ${name} must hold strings`);
  }
  return [...(items as string[]).filter(Boolean), ...pairs.map(([key, value]) => `${key}=${value as string}`)];
}

function expectOneOf(text: string, allowed: readonly string[], what: string): void {
  if (!allowed.includes(text))
    throw new NoAnswerError(`unknown ${what} ${text}`, didYouMean(text, allowed) ?? `use ${allowed.join(', ')}`);
}
