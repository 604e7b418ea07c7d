import { InputError } from '../../manifest/finding.ts';
import { findingLine } from '../../report/findings-text.ts';
import { printable } from '../../report/style.ts';
import { explained, type Cli } from '../command.ts';
import { Exit } from '../exit.ts';
import type { Terminal } from '../terminal.ts';
import { addApplication } from './argocd-application.ts';

export function addArgocd(cli: Cli): void {
  const argocd = cli.program.command('argocd').description('the Argo CD plugin');
  addApplication(cli, argocd);
  argocd
    .command('generate')
    .description("print the manifests of the app in the working folder, as the plugin's sidecar does")
    .action(async () => {
      cli.exitCode = await runGenerate(cli.terminal);
    });
}

// Argo CD shows and caches stderr, so errors are one plain line each.
async function runGenerate({ cwd, variables, out, err }: Terminal): Promise<Exit> {
  try {
    const { generate } = await import('../../argocd/generate.ts');
    const { yaml, findings } = await generate(cwd, variables);
    err.write(findings.map((finding) => `${findingLine(finding)}\n`).join(''));
    out.write(yaml);
    return Exit.ok;
  } catch (error) {
    if (error instanceof InputError) {
      err.write(error.findings.map((finding) => `${findingLine(finding)}\n`).join(''));
      return Exit.no;
    }
    const { message, hint } = explained(error);
    err.write(`${printable(hint ? `${message} (${hint})` : message)}\n`);
    return Exit.noAnswer;
  }
}
