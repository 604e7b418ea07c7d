// Finds calls in Go templates without parsing them, so that it also works on values that `tpl` may run.

const ACTION = /\{\{(?:-?\s*\/\*[^]*?\*\/|"(?:[^"\\\n]|\\.)*"|'\\?.'|`[^`]*`|[^])*?(?:\}\}|$)/g;
/** Text with braces is not prose, since `tpl` may run it. */
const PROSE = /\/\*[^]*?\*\/(?=\s*-?\}\})|"[^"\\{}\n]*"/g;

export const COMMENT = /^\{\{-?\s*\/\*/;

/** Each `{{ … }}`. */
export function actionsIn(text: string): RegExpExecArray[] {
  return [...text.matchAll(ACTION)];
}

/** An action without its comment and its plain strings. */
export function codeOf(action: string): string {
  return action.replace(PROSE, '""');
}

/** Matches these functions, but no field or variable of the same name. In a quoted value, a line break is `\n`. */
export function callOf(names: string): RegExp {
  return new RegExp(`(?<=[^\\w.$]|\\\\[nt])(?:${names})\\b`);
}
