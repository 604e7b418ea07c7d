import { HIDDEN, Masker } from '../../secrets/masker.ts';
import { suspectsIn } from '../../secrets/suspects.ts';
import { NoAnswerError } from '../../util/errors.ts';
import { isObject, own, type Json, type JsonObject } from '../../util/json.ts';
import { memoised } from '../../util/memoised.ts';
import { Budget } from './budget.ts';
import { optionalList, optionalString } from './data.ts';
import { execute, type MissingKey } from './go/execute.ts';
import { parse } from './go/parse.ts';
import { MissingField } from './go/value.ts';

const OPTIONS: Record<string, MissingKey> = {
  'missingkey=default': 'default',
  'missingkey=invalid': 'default',
  'missingkey=zero': 'zero',
  'missingkey=error': 'error',
};

const STRING = /"(?:[^"\\\n]|\\.){0,1024}"|`[^`]{0,1024}`/g;
/** What may be a password: any default, a long number, and a string that is unlike a key. */
const LITERAL = new RegExp(String.raw`(default )?(${STRING.source}|\b\d{4,})`, 'g');
/** One that is not closed, or holds what no action can, ends after its first field. */
const ACTION = new RegExp(
  String.raw`\{\{(?:(?:${STRING.source}|:=|[\w .$|()[\]/=,-]){0,200}\}\}|(?:-? ?\.[\w.]{0,80})?)`,
  'g',
);
const EXCERPT_LENGTH = 80;

/** Argo CD's `Render.Replace`: fills in parameters, with Go templates if `goTemplate` is set and else with `{{ key }}`. */
export class Renderer {
  readonly isGo: boolean;
  readonly budget = new Budget();
  readonly #missingKey: MissingKey;
  readonly #parse = memoised(parse);

  constructor({ goTemplate, goTemplateOptions }: JsonObject) {
    this.isGo = goTemplate === true;
    const options = this.isGo ? optionalList(goTemplateOptions, 'goTemplateOptions') : [];
    this.#missingKey = options.map(missingKeyOf).at(-1) ?? 'default';
  }

  text(template: string, parameters: JsonObject, missingKey = this.#missingKey): string {
    if (!this.isGo || !template.includes('{{')) {
      const text = substitute(template, parameters);
      this.budget.spend(text);
      return text;
    }
    try {
      return execute(this.#parse(template), parameters, missingKey, this.budget);
    } catch (error) {
      if (error instanceof NoAnswerError)
        error.message = `${withoutSuspects(error.message, parameters)}, in the template ${excerpt(template)}`;
      throw error;
    }
  }

  /** Each string and each key is a template of its own. */
  deep<T extends Json>(value: T, parameters: JsonObject): T;
  deep(value: Json, parameters: JsonObject): Json {
    if (typeof value === 'string') return this.text(value, parameters);
    if (Array.isArray(value)) return value.map((item) => this.deep(item, parameters));
    if (!isObject(value)) return value;
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [this.text(key, parameters), this.deep(item, parameters)]),
    );
  }

  /** Leaves the template for later if it needs a parameter that is not there yet. */
  textIfKnown(template: string, parameters: JsonObject): string {
    try {
      return this.text(template, parameters, 'error');
    } catch (error) {
      if (error instanceof MissingField) return template;
      throw error;
    }
  }
}

/** A set that fails has no app, whose render would tell which parameters are secret. */
export function withoutSuspects(message: string, parameters: JsonObject): string {
  const masker = new Masker();
  masker.addValue(suspectsIn(parameters));
  return masker.text(message);
}

function missingKeyOf(option: Json): MissingKey {
  const text = optionalString(option, 'each of goTemplateOptions');
  const missingKey = own(OPTIONS, text);
  if (!missingKey) throw new NoAnswerError(`${text} is not an option of Go templates`);
  return missingKey;
}

/** `{{ key }}` without `goTemplate`. A key that is unknown, or whose value is no string, stays as it was written. */
function substitute(template: string, parameters: JsonObject): string {
  let text = '';
  let at = 0;
  for (let start = template.indexOf('{{'); start >= 0; start = template.indexOf('{{', at)) {
    const end = template.indexOf('}}', start + 2);
    if (end < 0 && at === 0) break;
    if (end < 0) throw new NoAnswerError(`{{ is never closed, in the template ${excerpt(template)}`);
    const value = own(parameters, template.slice(start + 2, end).trim());
    text += template.slice(at, start) + (typeof value === 'string' ? value : template.slice(start, end + 2));
    at = end + 2;
  }
  return text + template.slice(at);
}

/** Its first actions. The text between them may be a part of a password. */
function excerpt(template: string): string {
  const rest = template.slice(template.indexOf('{{'));
  const first = [...rest.split('\n', 1)[0]!.matchAll(ACTION)].filter(({ index }) => index < EXCERPT_LENGTH);
  const actions = first
    .map(([action]) =>
      action.replace(LITERAL, (whole, before: string = '', literal: string) =>
        !before && /^"[a-z%./_-]*"$/.test(literal) ? whole : before + HIDDEN,
      ),
    )
    .join('…');
  return rest.length <= EXCERPT_LENGTH && !rest.includes('\n') ? actions : `${actions.slice(0, EXCERPT_LENGTH)}…`;
}
