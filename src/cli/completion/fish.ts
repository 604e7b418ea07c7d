import { everyCommand, type CommandNode, type Candidates } from './tree.ts';

export function fishCompletion(root: CommandNode): string {
  const commands = everyCommand(root);
  return `function __keelson_at
    set -l command keelson
    for word in (commandline -opc)[2..-1]
        if contains -- "$command $word" ${commands.map(({ line }) => quoted(line)).join(' ')}
            set command "$command $word"
        end
    end
    test "$command" = "$argv"
end

complete -c keelson -f
${commands.flatMap(completionsOf).join('\n')}
`;
}

function completionsOf({ line, flags, operand, subcommands }: CommandNode): string[] {
  return [
    ...subcommands.map(({ name, description }) => `-a ${name} -d ${quoted(description)}`),
    ...flags.map(({ names, description, value }) => {
      const spellings = names.map((name) => (name.startsWith('--') ? `-l ${name.slice(2)}` : `-s ${name.slice(1)}`));
      return `${spellings.join(' ')}${value ? ` -r ${offer(value)}` : ''} -d ${quoted(description)}`;
    }),
    ...(operand ? [offer(operand)] : []),
  ].map((completion) => `complete -c keelson -n '__keelson_at ${line}' ${completion}`);
}

function offer(value: Candidates): string {
  if (typeof value === 'object') return `-f -a ${quoted(value.join(' '))}`;
  return value === 'path' ? '-F' : '-f';
}

function quoted(text: string): string {
  return `'${text.replace(/['\\]/g, '\\$&')}'`;
}
