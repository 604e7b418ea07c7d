// Most charts keep a values file for each environment beside their templates, and never look at them. Telling so spares
// a review from rendering every environment for an edit to one.
import { actionsIn, COMMENT } from '../tool/actions.ts';
import { chartsIn, templatesOf, textOf, type Chart } from './chart.ts';

const KEYWORD = /^\{\{-?\s*(\w+)(?:\s+"([^"]+)")?/;
/** `tpl` runs text that may be made up on the spot. */
const WAY_TO_FILES = /\.(Files|Subcharts)\b|(?<![\w.$"])tpl\b(?!")/;
/** A call of a named template, or of another file of the same chart, which is searched in its turn. */
const CALL =
  /\b(?:include|template)\s+(?:"([^"\\]+)"|\(print \$?\.Template\.BasePath "[^"\\]+"\))\s+(?:\.|\$\w*)(?=[\s)|}])/g;
const ALIAS = /^\{\{-?\s*(\$\w+)\s*:=\s*(\.|\$\w*)\s*-?\}\}$/;
/** The dot or a variable as a whole, with no field after it. */
const OPERAND = /(?<=[\s({=|])\.(?=[\s)|}])|\$\w*(?![\w.])/g;

/**
 * False only if no template can see `.Files`: none names it, and the context that holds it is never printed or given to
 * a function. A template that is not here yet, as in a remote library, could do anything.
 */
export function mayReadFiles(chart: Chart): boolean {
  const [defined, called] = [new Set<string>(), new Set<string>()];
  for (const text of chartsIn(chart).flatMap((it) => templatesOf(it).map((file) => textOf(it, file)))) {
    const variables = new Set(['$']);
    // For each action that awaits its `end`, whether the dot in it may be the context.
    const dots = [true];
    const isContext = (operand: string): boolean => (operand === '.' ? dots.at(-1)! : variables.has(operand));
    for (const [action] of actionsIn(text)) {
      const [, alias, value] = ALIAS.exec(action) ?? [];
      if (alias && isContext(value!)) variables.add(alias);
      if (alias || COMMENT.test(action)) continue;
      const [, keyword, name = ''] = KEYWORD.exec(action) ?? [];
      if (keyword === 'define') defined.add(name);
      if ((keyword === 'end' || keyword === 'else') && dots.length > 1) dots.pop();
      for (const [, callee] of action.matchAll(CALL)) if (callee) called.add(callee);
      const code = action.replace(CALL, '');
      if (WAY_TO_FILES.test(code) || code.match(OPERAND)?.some(isContext)) return true;
      if (keyword === 'with' || keyword === 'range') dots.push(false);
      if (keyword === 'if' || keyword === 'else') dots.push(dots.at(-1)!);
      if (keyword === 'define' || keyword === 'block') dots.push(true);
    }
  }
  return [...called].some((name) => !defined.has(name));
}
