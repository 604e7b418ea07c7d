/** One part of a glob: maps the offsets in a path that are matched so far to those matched after it. */
type Step = (path: readonly string[], reached: ReadonlySet<number>) => Set<number>;

const TOKEN = /\*\*+\/|\*+|\[(?:\\.|[^\]\\[])+\]|\\.|./gsu;
const MAX_NESTING = 32;

/**
 * A glob with `*`, `**`, `?`, `[a-z]` and `{a,b}`. Argo CD lets `*` cross `/` in some places and not in others.
 * All ways to match are followed at once, so nothing backtracks. A bracket that is never closed stands for itself.
 */
export function globMatcher(glob: string, { crossesFolders }: { crossesFolders: boolean }): (path: string) => boolean {
  const steps = stepsOf(glob.match(TOKEN) ?? [], crossesFolders, 0);
  const start = glob.split(/[*?[{\\]/)[0]!;
  return (path) => {
    // Most of a repository's files lie in other folders.
    if (!path.startsWith(start)) return false;
    const characters = Array.from(path);
    return inTurn(steps)(characters, new Set([0])).has(characters.length);
  };
}

function stepsOf(tokens: readonly string[], crossesFolders: boolean, depth: number): Step[] {
  const separators = depth < MAX_NESTING ? braceSeparators(tokens) : undefined;
  const steps: Step[] = [];
  for (let at = 0; at < tokens.length; at++) {
    const ends = separators?.get(at);
    if (!ends) {
      steps.push(stepOf(tokens[at]!, crossesFolders));
      continue;
    }
    const choices = ends.map((end, index) => tokens.slice((ends[index - 1] ?? at) + 1, end));
    steps.push(anyOf(choices.map((choice) => inTurn(stepsOf(choice, crossesFolders, depth + 1)))));
    at = ends.at(-1)!;
  }
  return steps;
}

/** For each `{` that is closed, where its commas and its `}` are. */
function braceSeparators(tokens: readonly string[]): Map<number, number[]> {
  const closed = new Map<number, number[]>();
  const open: [number, number[]][] = [];
  for (const [at, token] of tokens.entries()) {
    if (token === '{') open.push([at, []]);
    if (token === ',' || token === '}') open.at(-1)?.[1].push(at);
    if (token === '}' && open.length > 0) closed.set(...open.pop()!);
  }
  return closed;
}

function stepOf(token: string, crossesFolders: boolean): Step {
  const isWild = (character: string): boolean => crossesFolders || character !== '/';
  if (token === '?') return one(isWild);
  if (token === '*') return many(isWild);
  if (token.startsWith('**')) {
    const anything = many(() => true);
    if (!token.endsWith('/')) return anything;
    const folders = inTurn([anything, stepOf('/', crossesFolders)]);
    return crossesFolders ? folders : anyOf([inTurn([]), folders]);
  }
  if (token.length > 1 && token.startsWith('[')) return one(classOf(token.slice(1, -1)));
  const literal = token.replace(/^\\(?=.)/s, '');
  return one((character) => character === literal);
}

function classOf(body: string): (character: string) => boolean {
  const isNegated = /^[!^]./s.test(body);
  const ranges = [...body.slice(Number(isNegated)).matchAll(/\\?(.)(?:-\\?(.))?/gsu)];
  return (character) => ranges.some(([, low, high = low]) => low! <= character && character <= high!) !== isNegated;
}

function one(accepts: (character: string) => boolean): Step {
  return (path, reached) =>
    new Set([...reached].filter((at) => at < path.length && accepts(path[at]!)).map((at) => at + 1));
}

function many(accepts: (character: string) => boolean): Step {
  return (path, reached) => {
    const further = new Set(reached);
    for (const at of further) if (at < path.length && accepts(path[at]!)) further.add(at + 1);
    return further;
  };
}

function inTurn(steps: readonly Step[]): Step {
  return (path, start) =>
    steps.reduce((reached, step) => (reached.size > 0 ? step(path, reached) : reached), new Set(start));
}

function anyOf(choices: readonly Step[]): Step {
  return (path, reached) => new Set(choices.flatMap((choice) => [...choice(path, reached)]));
}
