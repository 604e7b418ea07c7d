// The part of `diff` that is used here, which uvu's older, untyped copy of it has too.
declare module 'diff' {
  export function diffArrays<T>(
    before: T[],
    after: T[],
    options: { maxEditLength: number },
  ): { added?: boolean; removed?: boolean; value: T[] }[] | undefined;
}
