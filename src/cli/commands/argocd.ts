import { sidecarSettings } from '../../argocd/plugin/sidecar.ts';
import { Veto } from '../../argocd/plugin/veto.ts';
import { asInputError, InputError, isError } from '../../findings/finding.ts';
import { findingLine, skippedText } from '../../report/findings-text.ts';
import { jsonReport } from '../../report/json.ts';
import { painter, printable } from '../../report/style.ts';
import { examples, describeError, type Cli } from '../command.ts';
import { Exit } from '../exit.ts';
import type { Terminal } from '../terminal.ts';
import { addApplication } from './argocd-application.ts';

const MAX_LINES = 10;
const MAX_LINE_LENGTH = 400;

export function addArgocd(cli: Cli): void {
  const argocd = cli.program
    .command('argocd')
    .description('the Argo CD plugin, and Applications that use it')
    .addHelpText('after', examples('keelson argocd application apps/cache | kubectl apply -f -'));
  addApplication(cli, argocd);
  argocd
    .command('generate')
    .description("print the manifests of the app in the working folder, as the plugin's sidecar does")
    .addHelpText('after', examples(`ARGOCD_APP_PARAMETERS='[{"name":"env","string":"east"}]' keelson argocd generate`))
    .action(() => asPlugin(cli, generate));
  argocd
    .command('parameters')
    .description("announce that app's environments and values to Argo CD's UI")
    .addHelpText('after', examples('cd apps/storage && keelson argocd parameters'))
    .action(() => asPlugin(cli, parameters));
}

/** On success, stderr goes only to the sidecar's log. */
async function generate({ cwd, variables, err }: Terminal, signal: AbortSignal): Promise<string> {
  const plugin = await import('../../argocd/plugin/generate.ts');
  const { yaml, findings, skipped } = await plugin.generate(cwd, variables, signal);
  err.write(findings.map((finding) => `${findingLine(finding)}\n`).join('') + skippedText(skipped, painter(false)));
  return yaml;
}

async function parameters({ cwd, variables, err }: Terminal, signal: AbortSignal): Promise<string> {
  const { announce } = await import('../../argocd/plugin/announce.ts');
  return jsonReport(await announce(cwd, variables, signal, (message) => err.write(`warning: ${message}\n`)));
}

/** Prints all of the output or none. Argo CD shows and caches an error, so it is a few plain lines. */
async function asPlugin(cli: Cli, work: (terminal: Terminal, signal: AbortSignal) => Promise<string>): Promise<void> {
  const { terminal } = cli;
  try {
    const { timeoutSeconds } = sidecarSettings(terminal.variables);
    const { withDeadline } = await import('../deadline.ts');
    const message = `keelson gave up after ${timeoutSeconds} s (split the app, or raise KEELSON_TIMEOUT together with Argo CD's repo server timeout)`;
    terminal.out.write(await withDeadline(timeoutSeconds, message, (signal) => work(terminal, signal)));
  } catch (thrown) {
    const error = asInputError(thrown);
    const lines = linesFor(error);
    const shown = lines
      .slice(0, MAX_LINES)
      .map((line) => (line.length > MAX_LINE_LENGTH ? `${line.slice(0, MAX_LINE_LENGTH)}…` : line));
    if (lines.length > MAX_LINES) shown.push(`and ${lines.length - MAX_LINES} more`);
    terminal.err.write(`${shown.map(printable).join('\n')}\n`);
    cli.exitCode = error instanceof InputError || error instanceof Veto ? Exit.no : Exit.noAnswer;
  }
}

function linesFor(error: unknown): readonly string[] {
  if (error instanceof InputError) return error.findings.filter(isError).map(findingLine);
  if (error instanceof Veto) return error.reasons;
  const { message, hint } = describeError(error);
  return [hint ? `${message} (${hint})` : message];
}
