import { InputError, type Finding } from '../findings/finding.ts';
import { locationOf } from '../yaml/sourced.ts';
import type { Body, Conditional, Output, Program, Section, Text } from './ast.ts';
import { Draft } from './draft.ts';
import { Findings } from './faults.ts';
import { Budget, checkLimit } from './limits.ts';
import { planDraft } from './plan.ts';

type Block = Conditional | Section;
type Side = 'body' | 'otherwise';
/** Which side of a block to write out, if any. */
type Choose = (block: Block) => Side | undefined;

/** The branches that lead to a piece, innermost first. */
interface Way {
  readonly block: Block;
  readonly side: Side;
  readonly outer: Way | undefined;
}

/** Each round reaches one more link of every `else if` chain. */
const MAX_ROUNDS = 32;

/**
 * Finds broken YAML and duplicate keys without values, so in branches that no environment takes yet.
 * Conditions may exclude each other, so a mistake counts only if it stays when the blocks beside it
 * are all true, all false, and all left out. The rest is found when it renders.
 */
export function checkBranches(program: Program, findings: Findings): void {
  const budget = new Budget();
  try {
    for (const file of program.files) {
      const trial = (choose: Choose): Trial => new Trial(program, file, budget, choose);
      for (const [finding, way] of suspects(trial)) {
        const stays = (others: Side | undefined): boolean =>
          trial((block) => sideOn(way, block) ?? others).found.has(keyOf(finding));
        if (stays(undefined) && stays('body') && stays('otherwise')) findings.add(finding);
      }
    }
  } catch (error) {
    // With every block taken, a template may pass a limit that no render does.
    if (!(error instanceof InputError)) throw error;
  }
}

/** What goes wrong in a few trials that between them write every piece. */
function suspects(trial: (choose: Choose) => Trial): [Finding, Way | undefined][] {
  const found = new Map<string, [Finding, Way | undefined]>();
  const tried = new Set<Body>();
  const hasUntried = (body: Body): boolean =>
    tried.has(body)
      ? body.some((it) => ('body' in it && hasUntried(it.body)) || ('otherwise' in it && hasUntried(it.otherwise)))
      : body.some(({ kind }) => kind !== 'guard' && kind !== 'let');
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const result = trial((block) => (!hasUntried(block.body) && hasUntried(block.otherwise) ? 'otherwise' : 'body'));
    for (const [key, finding] of result.found) if (!found.has(key)) found.set(key, [finding, result.wayTo(finding)]);
    for (const body of result.bodies) tried.add(body);
    if (![...result.bodies].some(hasUntried)) break;
  }
  return [...found.values()];
}

/** A file written out with each loop run once and no value known, and then parsed. */
class Trial {
  readonly found = new Map<string, Finding>();
  readonly bodies = new Set<Body>();
  readonly #ways = new Map<Text | Output, Way | undefined>();
  readonly #draft = new Draft();
  readonly #calling = new Set<string>();
  readonly #program: Program;
  readonly #budget: Budget;
  readonly #choose: Choose;

  constructor(program: Program, file: Body, budget: Budget, choose: Choose) {
    this.#program = program;
    this.#budget = budget;
    this.#choose = choose;
    const findings = new Findings();
    try {
      this.#write(file, '', undefined);
      if (this.#draft.pieces.length > 0) planDraft(this.#draft, budget, findings);
    } catch (error) {
      findings.recover(error);
    }
    for (const finding of findings.all()) this.found.set(keyOf(finding), finding);
  }

  wayTo({ file, line, column }: Finding): Way | undefined {
    const piece = this.#draft.pieces.find(({ source, start, end }) => {
      if (source.name !== file) return false;
      const side = (offset: number): number => {
        const at = locationOf({ source, start: offset, end: offset });
        return at.line - line || at.column - column;
      };
      return side(start) <= 0 && side(end - 1) >= 0;
    });
    return piece && this.#ways.get(piece);
  }

  #write(body: Body, indent: string, way: Way | undefined): void {
    this.bodies.add(body);
    for (const statement of body) {
      this.#budget.spend('steps', 1, statement);
      if (statement.kind === 'text' || statement.kind === 'output') {
        this.#ways.set(statement, way);
        if (statement.kind === 'text') this.#draft.addText(statement, indent);
        else this.#draft.addValue(statement, indent, undefined);
      } else if (statement.kind === 'group') {
        this.#write(statement.body, indent, way);
      } else if (statement.kind === 'partial' && !this.#calling.has(statement.name)) {
        this.#calling.add(statement.name);
        checkLimit('partialDepth', this.#calling.size, statement);
        this.#write(this.#program.partials.get(statement.name)?.body ?? [], indent + statement.indent, way);
        this.#calling.delete(statement.name);
      } else if ('otherwise' in statement) {
        const side = this.#choose(statement);
        if (side) this.#write(statement[side], indent, { block: statement, side, outer: way });
      }
    }
  }
}

function sideOn(way: Way | undefined, block: Block): Side | undefined {
  return way && (way.block === block ? way.side : sideOn(way.outer, block));
}

function keyOf({ file, line, column, rule }: Finding): string {
  return `${file}:${line}:${column}:${rule}`;
}
