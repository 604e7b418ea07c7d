// Asks keelson through its command line, with the right to read and no more.
import { runProgram } from '../../../src/cli/program.ts';
import type { Change } from '../../../src/diff/change.ts';
import type { Finding, Skipped } from '../../../src/findings/finding.ts';
import { toolsPath, type ArgoCd } from '../../lib/argocd.ts';
import type { Question } from './scenario.ts';

/** The JSON of `diff`, or that of `review` with all its apps together. */
export interface Prediction {
  code: number;
  changes: Change[];
  findings: Finding[];
  skipped: Skipped[];
  /** Why there is no answer. */
  errors: string[];
}

interface Report extends Partial<Pick<Prediction, 'changes' | 'findings' | 'skipped'>> {
  error?: string | null;
  apps?: Report[];
}

export async function ask(question: Question, name: string, cwd: string, argocd: ArgoCd): Promise<Prediction> {
  const args = {
    diff: ['diff', 'app', '--app', name, '--namespace', name, '--context', 'reader'],
    'review --cluster': ['review', '--base', 'main', '--cluster', '--context', 'reader'],
    'review --offline': ['review', '--base', 'main', '--offline'],
  }[question];
  const { code, stdout, stderr } = await keelson([...args, '-o', 'json'], cwd, argocd);
  const report = (stdout ? JSON.parse(stdout) : { error: stderr }) as Report;
  const parts = [report, ...(report.apps ?? [])];
  return {
    code,
    changes: parts.flatMap((it) => it.changes ?? []),
    findings: parts.flatMap((it) => it.findings ?? []),
    skipped: parts.flatMap((it) => it.skipped ?? []),
    errors: parts.flatMap((it) => it.error ?? []),
  };
}

export async function keelson(
  args: string[],
  cwd: string,
  { kubeconfig }: ArgoCd,
): Promise<{ code: number; stdout: string; stderr: string }> {
  let [stdout, stderr] = ['', ''];
  const code = await runProgram(args, {
    cwd,
    variables: { PATH: toolsPath(), HOME: `${cwd}/.git`, KUBECONFIG: kubeconfig },
    stdin: async () => '',
    out: { write: (text) => (stdout += text) },
    err: { write: (text) => (stderr += text) },
  });
  return { code, stdout, stderr };
}
