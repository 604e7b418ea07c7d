import { everyCommand, type CommandNode, type Candidates } from './tree.ts';

/** Runs in bash 3.2 too, and needs no bash-completion package. Where it offers nothing, bash offers files. */
export function bashCompletion(root: CommandNode): string {
  const commands = everyCommand(root);
  return `_keelson() {
  local word=\${COMP_WORDS[COMP_CWORD]} previous=\${COMP_WORDS[COMP_CWORD-1]} command=keelson flags words at
  for ((at = 1; at < COMP_CWORD; at++)); do
    case "$command \${COMP_WORDS[at]}" in
      ${anyOf(commands.slice(1).map(({ line }) => line))}) command+=" \${COMP_WORDS[at]}" ;;
    esac
  done
  # bash splits --output=json into three words.
  if [[ $word == = ]]; then word=; elif [[ $previous == = ]]; then previous=\${COMP_WORDS[COMP_CWORD-2]}; fi
  case "$command $previous" in
${commands.flatMap(casesOfValues).join('\n')}
    *)
      case $command in
${commands.map(caseOfCommand).join('\n')}
      esac
      if [[ $word == -* ]]; then words=$flags; fi ;;
  esac
  COMPREPLY=($(compgen -W "$words" -- "$word"))
}
complete -o default -F _keelson keelson
`;
}

function casesOfValues({ line, flags }: CommandNode): string[] {
  return flags
    .filter(({ value }) => value !== undefined)
    .map(({ names, value }) => `    ${anyOf(names.map((name) => `${line} ${name}`))}) words='${wordsOf(value)}' ;;`);
}

function caseOfCommand({ line, flags, operand, subcommands }: CommandNode): string {
  const words = wordsOf(operand ?? subcommands.map(({ name }) => name));
  return `        '${line}') words='${words}' flags='${flags.flatMap(({ names }) => names).join(' ')}' ;;`;
}

function wordsOf(value: Candidates | undefined): string {
  return typeof value === 'object' ? value.join(' ') : '';
}

function anyOf(patterns: string[]): string {
  return patterns.map((pattern) => `'${pattern}'`).join(' | ');
}
