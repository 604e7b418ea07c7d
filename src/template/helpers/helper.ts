import type { Schema } from '../../schema/schema.ts';
import type { Call, TemplateValue } from '../ast.ts';
import type { Arguments } from './arguments.ts';

/** A released helper keeps its output for the same arguments: to change one, add another. */
export interface Helper {
  readonly signature: Signature;
  /** A string, number or boolean gets the position of the call; a `Sourced` keeps its own. */
  run(args: Arguments): TemplateValue | string | number | bigint | boolean;
  /** The schema of its result, so that field names on it can be checked. A scalar unless stated. */
  returns?(call: CallSchemas): Schema;
  needs?: Lazy<unknown>;
}

export interface CallSchemas {
  args: Schema[];
  options: Record<string, Schema>;
  /** The schema of the field that the argument at `index` names. A written name is checked. */
  field: (schema: Schema, index: number) => Schema;
}

export function helper(usage: string, run: Helper['run'], more: Pick<Helper, 'returns' | 'needs'> = {}): Helper {
  return { signature: new Signature(usage), run, ...more };
}

/** The arguments that a helper takes, read from its usage: `text [length] more… option= name=…`. */
class Signature {
  readonly usage: string;
  readonly #least: number;
  readonly #most: number;
  readonly #options: string[];

  constructor(usage: string) {
    const words = usage.split(' ');
    const positional = words.filter((word) => !word.includes('='));
    this.usage = usage;
    this.#least = positional.filter((word) => !word.startsWith('[')).length;
    this.#most = positional.some((word) => word.includes('…')) ? Infinity : positional.length;
    this.#options = words.filter((word) => word.includes('='));
  }

  problemWith({ name, args, options }: Call): string | undefined {
    const [least, most] = [this.#least, this.#most];
    if (args.length < least || args.length > most) {
      const count = least === most ? least : most === Infinity ? `${least} or more` : `${least} to ${most}`;
      return `${name} takes ${count} argument${most === 1 ? '' : 's'}, not ${args.length}`;
    }
    if (this.#options.includes('name=…')) return undefined;
    const unknown = options.find((option) => !this.#options.includes(`${option.name}=`));
    return unknown && `${name} has no option ${unknown.name}`;
  }
}

/** A module that is imported only when a template that uses it is loaded. Rendering is synchronous, so it cannot import. */
export class Lazy<Module> {
  readonly #import: () => Promise<Module>;
  #module: Module | undefined;

  constructor(importModule: () => Promise<Module>) {
    this.#import = importModule;
  }

  async load(): Promise<void> {
    this.#module ??= await this.#import();
  }

  get module(): Module {
    return this.#module!;
  }
}
