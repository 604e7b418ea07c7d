import { InputError, type Finding } from '../findings/finding.ts';
import { locationOf } from '../yaml/sourced.ts';
import type { Body, Conditional, Output, Program, Section, Text } from './ast.ts';
import { Draft } from './draft.ts';
import { Findings } from './error.ts';
import { Budget, checkLimit } from './limits.ts';
import { planDraft, type PlanCache } from './plan.ts';

type Block = Conditional | Section;
type Branch = 'body' | 'otherwise';
/** Which branch of a block to write out, if any. */
type Choose = (block: Block) => Branch | undefined;

/** The branch taken in each block around a piece of text, innermost first. */
type Route = { readonly block: Block; readonly branch: Branch; readonly outer: Route } | undefined;

/** A file written out with each loop run once and no value known, and then parsed. */
interface Trial {
  /** By position and rule. */
  readonly findings: ReadonlyMap<string, Finding>;
  readonly bodies: ReadonlySet<Body>;
  readonly routes: ReadonlyMap<Text | Output, Route>;
}

/** Each round reaches one more link of every `else if` chain. */
const MAX_ROUNDS = 32;

/**
 * Finds broken YAML and duplicate keys without values, and so also in branches that no environment takes yet.
 * Conditions may exclude each other, so an error counts only if it remains when the other blocks
 * are all true, all false, and all left out. Any other is found by a render, which reuses the plans made here.
 */
export function checkBranches(program: Program, plans: PlanCache, findings: Findings): void {
  const budget = new Budget();
  try {
    for (const file of program.files) {
      const trial = (choose: Choose): Trial => runTrial(program, file, choose, plans, budget);
      for (const [key, { finding, route }] of candidateErrors(trial)) {
        const remains = (others: Branch | undefined): boolean =>
          trial((block) => branchOn(route, block) ?? others).findings.has(key);
        if (remains(undefined) && remains('body') && remains('otherwise')) findings.add(finding);
      }
    }
  } catch (error) {
    // With every block taken, a template may exceed a limit that no render does.
    if (!(error instanceof InputError)) throw error;
  }
}

/** The errors of a few trials that together write out every branch. */
function candidateErrors(trial: (choose: Choose) => Trial): Map<string, { finding: Finding; route: Route }> {
  const found = new Map<string, { finding: Finding; route: Route }>();
  const tried = new Set<Body>();
  const hasUntried = (body: Body): boolean =>
    tried.has(body)
      ? body.some((it) => ('body' in it && hasUntried(it.body)) || ('otherwise' in it && hasUntried(it.otherwise)))
      : body.some(({ kind }) => kind !== 'fail' && kind !== 'let');
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const result = trial((block) => (!hasUntried(block.body) && hasUntried(block.otherwise) ? 'otherwise' : 'body'));
    for (const [key, finding] of result.findings)
      if (!found.has(key)) found.set(key, { finding, route: routeTo(finding, result) });
    for (const body of result.bodies) tried.add(body);
    if (![...result.bodies].some(hasUntried)) break;
  }
  return found;
}

function runTrial({ partials }: Program, file: Body, choose: Choose, plans: PlanCache, budget: Budget): Trial {
  const bodies = new Set<Body>();
  const routes = new Map<Text | Output, Route>();
  const drafts = [new Draft()];
  const calling = new Set<string>();

  function write(body: Body, indent: string, route: Route): void {
    bodies.add(body);
    for (const statement of body) {
      budget.spend('steps', 1, statement);
      if (statement.kind === 'text') {
        routes.set(statement, route);
        if (drafts.at(-1)!.endsAt(statement, indent)) drafts.push(new Draft());
        drafts.at(-1)!.addText(statement, indent);
      } else if (statement.kind === 'output') {
        routes.set(statement, route);
        drafts.at(-1)!.addValue(statement, indent, undefined);
      } else if (statement.kind === 'group') {
        write(statement.body, indent, route);
      } else if (statement.kind === 'partial' && !calling.has(statement.name)) {
        calling.add(statement.name);
        checkLimit('partialDepth', calling.size, statement);
        write(partials.get(statement.name)?.body ?? [], indent + statement.indent, route);
        calling.delete(statement.name);
      } else if ('otherwise' in statement) {
        const branch = choose(statement);
        if (branch) write(statement[branch], indent, { block: statement, branch, outer: route });
      }
    }
  }

  const findings = new Findings();
  try {
    write(file, '', undefined);
    for (const draft of drafts.filter(({ pieces }) => pieces.length > 0))
      budget.spend('outputSize', planDraft(draft, plans, budget, findings).size, draft.pieces[0]!);
  } catch (error) {
    findings.recover(error);
  }
  const keyOf = ({ file: name, line, column, rule }: Finding): string => `${name}:${line}:${column}:${rule}`;
  return { findings: new Map(findings.all().map((it) => [keyOf(it), it])), bodies, routes };
}

function routeTo({ file, line, column }: Finding, { routes }: Trial): Route {
  for (const [{ source, start, end }, route] of routes) {
    const compare = (offset: number): number => {
      const at = locationOf({ source, start: offset, end: offset });
      return at.line - line || at.column - column;
    };
    if (source.name === file && compare(start) <= 0 && compare(end - 1) >= 0) return route;
  }
  return undefined;
}

function branchOn(route: Route, block: Block): Branch | undefined {
  return route && (route.block === block ? route.branch : branchOn(route.outer, block));
}
