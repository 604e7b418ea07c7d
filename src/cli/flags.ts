import { Argument, InvalidArgumentError, Option, type Command } from 'commander';
import { BLOCKING_RISKS } from '../diff/risks/blocking.ts';
import { nearest } from '../util/suggest.ts';
import type { ClusterOptions, InputOptions } from '../workspace/options.ts';
import { skippedText } from '../report/findings-text.ts';
import { paintFor, type Terminal } from './terminal.ts';

export function repeatable(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, value];
}

export function commaSeparated(value: string, earlier: readonly string[] = []): string[] {
  return [
    ...earlier,
    ...value
      .split(',')
      .map((item) => item.trim())
      .filter(Boolean),
  ];
}

export function withInputFlags(command: Command): Command {
  command
    .option('-e, --env <name>', "one of the app's environments")
    .option('--set <component.key=value>', 'set one value; may repeat', repeatable)
    .option('--values <file>', 'values keyed by component; may repeat', repeatable);
  return withFactFlags(command);
}

/** What can be stated about the cluster. */
export function withFactFlags(command: Command): Command {
  return command
    .option('-n, --namespace <name>', 'for namespaced objects that name none')
    .option('--kube-version <version>', "the cluster's Kubernetes version")
    .option('--api-versions <list>', 'the APIs that it serves beyond the built-in ones', commaSeparated)
    .option('--crds <path>', 'a file or folder of CRDs, used as schemas; may repeat', repeatable);
}

export function withClusterFlags(command: Command): Command {
  return command
    .option('--kubeconfig <file>', 'instead of $KUBECONFIG or ~/.kube/config')
    .option('--context <name>', "instead of the app's context or the current one");
}

/** How to find what a repository deploys. */
export function withRepositoryFlags(command: Command): Command {
  return command
    .addOption(configFlag())
    .option('--repo <url>', 'a URL by which Applications name this repository; may repeat', repeatable)
    .option('--clusters <file>', "Argo CD's cluster Secrets, for the clusters generator")
    .option('--offline', 'fetch nothing; what would be fetched is skipped')
    .option('--mirror <url=path>', 'read a clone or a copy instead of fetching this URL; may repeat', repeatable)
    .option('--allow-fetch <url>', 'fetch this, or PREFIX*, though the base does not use it; may repeat', repeatable)
    .addOption(noCacheFlag());
}

export function configFlag(): Option {
  return new Option('--config <file>', "the repository file (default: keelson.repo.yaml at the repository's top)");
}

export function schemaLocationFlag(): Option {
  return new Option(
    '--schema-location <folder|url>',
    'JSON Schemas for kinds without a CRD, as kubeconform takes them; may repeat',
  ).argParser(repeatable);
}

export function rulesFlag(): Option {
  return new Option('--rules <id=level,...>', 'lower validation rules to warning or off').argParser(
    (value, earlier: object | undefined) => {
      const levels = commaSeparated(value).map((item) => /^([\w-]+)=(warning|off)$/.exec(item)?.slice(1));
      if (levels.includes(undefined)) throw new InvalidArgumentError('Write each as ID=warning or ID=off.');
      return { ...earlier, ...Object.fromEntries(levels as string[][]) };
    },
  );
}

export function policiesFlag(): Option {
  const description =
    'a snapshot, or a file or folder of Namespaces, limits, quotas and admission policies; may repeat';
  return new Option('--policies <path>', description).argParser(repeatable);
}

/** Commander suggests commands and flags, but not choices. */
export function oneOf<Parameter extends Option | Argument>(
  parameter: Parameter,
  choices: readonly string[],
): Parameter {
  parameter.choices(choices).argParser((value) => {
    if (choices.includes(value)) return value;
    const meant = nearest(value, choices);
    throw new InvalidArgumentError(
      `Allowed choices are ${choices.join(', ')}.${meant ? `\n(Did you mean ${meant}?)` : ''}`,
    );
  });
  return parameter;
}

export function pathArgument(): Argument {
  return new Argument('[path]', 'an app, a manifest file, a folder of either, or - for stdin').default('.');
}

export function appFlag(): Option {
  return new Option(
    '--app <name>',
    "the Application whose objects a sync may prune (default: the app's NAME or NAME-ENV)",
  );
}

/** `-o`. The first format is the default. */
export function outputFlag(formats: readonly string[]): Option {
  return oneOf(new Option('-o, --output <format>', 'the format of the result'), formats).default(formats[0]);
}

export function allowFlag(): Option {
  const risks: readonly string[] = BLOCKING_RISKS;
  return new Option('--allow <risk,...>', `permit a blocking risk: ${risks.join(', ')}; may repeat`).argParser(
    (value, earlier: string[] | undefined) => {
      const allowed = commaSeparated(value, earlier);
      if (allowed.every((risk) => risks.includes(risk))) return allowed;
      throw new InvalidArgumentError(`The risks that block are ${risks.join(', ')}.`);
    },
  );
}

/** A command with this flag uses the cache unless it is given. */
function noCacheFlag(): Option {
  return new Option('--no-cache', 'neither read nor write the cache of fetched sources and tool output');
}

export function omitFlag(): Option {
  return new Option(
    '--omit <kind|field>',
    'leave a kind, a field or KIND:FIELD out of the report; may repeat',
  ).argParser(repeatable);
}

export function strictFlag(): Option {
  return new Option('--strict', 'fail on warnings and on what had to be skipped');
}

/** The flags, with the working folder, variables and streams, which only cli/ may read from the process. */
export function commandOptions<Flags extends object>(
  flags: Flags,
  terminal: Terminal,
): Flags & InputOptions & ClusterOptions {
  const { cwd, stdin, variables, err } = terminal;
  const onSkipped: InputOptions['onSkipped'] = (skipped) => err.write(skippedText(skipped, paintFor(err, terminal)));
  return { ...flags, cwd, stdin, variables, stderr: err, onSkipped };
}
