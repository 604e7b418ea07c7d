import type { ErrorObject } from 'ajv';

/** Keywords whose error follows those of the alternatives that ajv tried. */
const CHOICES = new Set(['anyOf', 'oneOf', 'contains']);
/** Keywords whose error only repeats that something inside them failed. */
const WRAPPERS = new Set(['if', 'propertyNames']);

/** Replaces the errors of each `anyOf` and `oneOf` with those of the alternative that the author most likely meant. */
export function collapseBranches(
  errors: readonly ErrorObject[],
  isFalseAlarm: (error: ErrorObject) => boolean,
): ErrorObject[] {
  const kept: ErrorObject[] = [];
  for (const error of errors) {
    if (WRAPPERS.has(error.keyword)) continue;
    if (!CHOICES.has(error.keyword)) {
      kept.push(error);
      continue;
    }
    const tried = kept.splice(kept.findLastIndex((earlier) => !isInside(earlier, error)) + 1);
    const keepsOwnError = error.keyword === 'contains' || error.params.passingSchemas || tried.length === 0;
    const branches = byBranch(tried, error).map((branch) => branch.filter((it) => !isFalseAlarm(it)));
    // They take the choice's place, so that an enclosing choice counts them as its own.
    for (const it of keepsOwnError ? [error] : likeliestBranch(branches, error))
      kept.push({ ...it, schemaPath: error.schemaPath });
  }
  return kept.filter((error) => !isFalseAlarm(error));
}

function isInside(error: ErrorObject, choice: ErrorObject): boolean {
  return (
    error.schemaPath.startsWith(`${choice.schemaPath}/`) &&
    `${error.instancePath}/`.startsWith(`${choice.instancePath}/`)
  );
}

function byBranch(errors: readonly ErrorObject[], choice: ErrorObject): ErrorObject[][] {
  const branches: ErrorObject[][] = [];
  for (const error of errors) {
    const index = Number.parseInt(error.schemaPath.slice(choice.schemaPath.length + 1), 10);
    (branches[index || 0] ??= []).push(error);
  }
  return branches.filter(Boolean);
}

function likeliestBranch(branches: ErrorObject[][], choice: ErrorObject): ErrorObject[] {
  const isHere = (error: ErrorObject, ...keywords: string[]): boolean =>
    error.instancePath === choice.instancePath && keywords.includes(error.keyword);
  const merged = (keyword: string, params: object): ErrorObject[] => [{ ...choice, keyword, params }];

  const rightType = branches.filter((branch) => !branch.some((error) => isHere(error, 'type')));
  if (rightType.length === 0) {
    const types = branches.flat().flatMap((error) => (isHere(error, 'type') ? typesOf(error) : []));
    return merged('type', { type: [...new Set(types)] });
  }
  if (rightType.some((branch) => branch.length === 0)) return [];
  const errors = rightType.flat();
  if (errors.every((error) => isHere(error, 'enum', 'const'))) {
    return merged('enum', { allowedValues: errors.flatMap(allowedBy) });
  }
  if (rightType.length > 1 && errors.every((error) => isHere(error, 'required'))) {
    return merged('requiredChoice', { choices: rightType.map((branch) => branch.flatMap(missingKeys)) });
  }
  // A fixed value that differs, such as `kind: a`, says that another alternative was meant.
  const weight = (error: ErrorObject): number => (['const', 'enum'].includes(error.keyword) ? 100 : 1);
  const distance = (branch: ErrorObject[]): number => branch.reduce((sum, error) => sum + weight(error), 0);
  return rightType.reduce((best, branch) => (distance(branch) < distance(best) ? branch : best));
}

export function typesOf({ params }: ErrorObject): string[] {
  return String(params.type).split(',');
}

export function allowedBy({ params }: ErrorObject): unknown[] {
  return (params.allowedValues as unknown[] | undefined) ?? [params.allowedValue];
}

/** The keys of which any would have satisfied a `required` error. */
export function missingKeys({ keyword, params }: ErrorObject): string[] {
  if (keyword === 'requiredChoice') return (params.choices as string[][]).flat();
  return keyword === 'required' ? [params.missingProperty as string] : [];
}
