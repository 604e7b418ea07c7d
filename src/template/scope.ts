import type { Path } from './ast.ts';

/** What names mean at one place in a template: values while it runs, and their schemas while it is checked. */
export interface Scope<T> {
  /** From `let`, `as |…|` and partials' arguments. */
  readonly names: Name<T> | undefined;
  readonly context: Context<T> | undefined;
  readonly loop: Loop | undefined;
}

export interface Name<T> {
  readonly name: string;
  readonly value: T;
  readonly outer: Name<T> | undefined;
}

interface Context<T> {
  readonly value: T;
  readonly outer: Context<T> | undefined;
}

export interface Loop {
  readonly key: string | number;
  readonly index: number;
  readonly count: number;
  readonly outer: Loop | undefined;
}

export const TOP: Scope<never> = { names: undefined, context: undefined, loop: undefined };

/** The names that resolve at any depth. */
export const ROOTS: readonly string[] = ['values', 'app', 'component', 'cluster'];

export function withName<T>({ names, context, loop }: Scope<T>, name: string, value: T): Scope<T> {
  return { names: { name, value, outer: names }, context, loop };
}

export function withContext<T>({ names, context, loop }: Scope<T>, value: T, innerLoop = loop): Scope<T> {
  return { names, context: { value, outer: context }, loop: innerLoop };
}

export function findName<T>(scope: Scope<T>, name: string): Name<T> | undefined {
  let found = scope.names;
  while (found && found.name !== name) found = found.outer;
  return found;
}

export function namesIn<T>(scope: Scope<T>): string[] {
  const names: string[] = [];
  for (let it = scope.names; it; it = it.outer) names.push(it.name);
  return names;
}

/** The context or loop that lies `up` levels out. */
export function outward<Link extends { readonly outer: Link | undefined }>(
  link: Link | undefined,
  up: number,
): Link | undefined {
  return up === 0 ? link : link && outward(link.outer, up - 1);
}

/**
 * Where a path starts: at a local name, at one of the `ROOTS` or at a context, in that order.
 * `skip` counts the steps that this has used up.
 */
export function startOf<T>(scope: Scope<T>, path: Path): { value: T; skip: 0 | 1 } | 'root' | undefined {
  const context = outward(scope.context, path.up);
  // Outside every block there is no `this`, but Handlebars' `../values` should still work.
  if (path.from === 'name' || !context) {
    const head = path.steps[0] ?? '';
    const local = findName(scope, head);
    if (local) return { value: local.value, skip: 1 };
    if (ROOTS.includes(head)) return 'root';
  }
  return context && { value: context.value, skip: 0 };
}
