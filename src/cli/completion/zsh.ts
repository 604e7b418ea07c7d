import { everyCommand, type CommandNode, type Flag, type Candidates } from './tree.ts';

/** Works both when sourced and as the file `_keelson` on the `fpath`. */
export function zshCompletion(root: CommandNode): string {
  return `#compdef keelson

${everyCommand(root).map(functionFor).join('\n')}
if [[ $funcstack[1] == _keelson ]]; then _keelson "$@"; else compdef _keelson keelson; fi
`;
}

function functionFor({ line, flags, operand, subcommands }: CommandNode): string {
  const name = `_${line.replaceAll(' ', '_')}`;
  const specs = flags.flatMap(specsOf);
  if (operand) specs.push(`*:argument:${actionFor(operand)}`);
  if (subcommands.length === 0) return `${name}() {\n  _arguments${continued(specs)}\n}\n`;
  return `${name}() {
  local context state state_descr line
  local -A opt_args
  local -a subcommands=(${continued(subcommands.map((it) => `${it.name}:${it.description}`))})
  _arguments${continued([...specs, '1: :->name', '*:: :->rest'])}
  case $state in
    name) _describe command subcommands ;;
    rest) (( $+functions[${name}_$line[1]] )) && ${name}_$line[1] ;;
  esac
}
`;
}

function specsOf({ names, description, value }: Flag): string[] {
  const help = `[${description.replace(/[[\]:\\]/g, '\\$&')}]`;
  if (value === undefined) return names.map((name) => name + help);
  return names.map((name) => `*${name}${name.startsWith('--') ? '=' : '+'}${help}:value:${actionFor(value)}`);
}

function actionFor(value: Candidates): string {
  if (typeof value === 'object') return `(${value.join(' ')})`;
  return value === 'path' ? '_files' : ' ';
}

/** Each word quoted, on a line of its own. */
function continued(words: string[]): string {
  return words.map((word) => ` \\\n    '${word.replaceAll("'", "'\\''")}'`).join('');
}
