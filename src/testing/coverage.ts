import { byPosition } from '../findings/finding.ts';
import type { Body, Expression, Program, Statement } from '../template/ast.ts';
import { isBuiltInFile } from '../template/built-in.ts';
import type { TemplateTrace } from '../template/trace.ts';
import { describe } from '../template/value.ts';
import { groupBy } from '../util/group.ts';
import { locationOf, type Span } from '../yaml/sourced.ts';

/** One way that a condition can go. */
export interface Branch {
  file: string;
  line: number;
  column: number;
  condition: string;
  /** For `#each`, true is "has items". */
  when: boolean;
}

export interface CoverageResult {
  branches: number;
  /** Those that no case takes. */
  missed: Branch[];
}

type Way = [condition: Span, when: boolean];

const keyOf = ([{ source, start }, when]: Way): string => `${source.name}:${start}:${when}`;

/** Which branches of which templates the cases take. The built-in templates that an app uses are not its to cover. */
export class Coverage {
  readonly #programs = new Set<Program>();
  readonly #taken = new Set<string>();

  add(program: Program, trace?: TemplateTrace): void {
    this.#programs.add(program);
    for (const when of [true, false])
      for (const at of trace?.outcomes[`${when}`] ?? []) this.#taken.add(keyOf([at, when]));
  }

  result(): CoverageResult {
    const bodies = [...this.#programs].flatMap(({ files, partials }) => [
      ...files,
      ...Array.from(partials.values(), (it) => it.body),
    ]);
    const ways = bodies.flatMap(waysIn).filter(([{ source }]) => !isBuiltInFile(source.name));
    // Templates may share a partial.
    const distinct = new Map(ways.map((way) => [keyOf(way), way]));
    const missed = [...distinct].flatMap(([key, [at, when]]): Branch[] => {
      const { file, line, column } = locationOf(at);
      return this.#taken.has(key) ? [] : [{ file, line, column, condition: describe(at), when }];
    });
    return {
      branches: distinct.size,
      missed: [...groupBy(missed, (it) => it.file).values()].flatMap((it) => it.sort(byPosition)),
    };
  }
}

function waysIn(body: Body): Way[] {
  return body.flatMap((statement) => {
    const inner = expressionsOf(statement).flatMap(choicesIn);
    if (statement.kind === 'group') return waysIn(statement.body);
    if (!('subject' in statement)) return inner;
    const { kind, subject, otherwise } = statement;
    // A loop over nothing does nothing, unless it has an else.
    const outcomes = kind === 'each' && otherwise.length === 0 ? [true] : [true, false];
    return [...inner, ...outcomes.map((when): Way => [subject, when]), ...waysIn(statement.body), ...waysIn(otherwise)];
  });
}

function expressionsOf(statement: Statement): Expression[] {
  if (statement.kind === 'output') return [statement.value];
  if (statement.kind === 'fail') return [statement.call];
  if ('subject' in statement) return [statement.subject];
  const bound = 'bindings' in statement ? statement.bindings.map(({ value }) => value) : [];
  return statement.kind === 'partial' && statement.context ? [statement.context, ...bound] : bound;
}

/** The branches of the helper `if`. */
function choicesIn(expression: Expression): Way[] {
  if (expression.kind !== 'call') return [];
  const { name, args, options } = expression;
  const own = name === 'if' ? [true, false].map((when): Way => [args[0]!, when]) : [];
  return [...own, ...[...args, ...options.map(({ value }) => value)].flatMap(choicesIn)];
}
