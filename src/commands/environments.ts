import type { AppFile } from '../app/app-file.ts';
import type { Finding } from '../findings/finding.ts';

/** What was found in one app in one environment, or in input that has neither. */
export interface Outcome {
  file?: AppFile | undefined;
  environment?: string | undefined;
  findings: readonly Finding[];
}

/** The findings, with `environment` on those that arise in only some of the environments in which their app was checked. */
export function withEnvironments(outcomes: readonly Outcome[]): Finding[] {
  const byApp = new Map<AppFile | undefined, Set<string>[]>();
  for (const { file, findings } of outcomes) {
    if (!byApp.has(file)) byApp.set(file, []);
    byApp.get(file)!.push(new Set(findings.map(keyOf)));
  }
  return outcomes.flatMap(({ file, environment, findings }) =>
    findings.map((finding) =>
      environment === undefined || byApp.get(file)!.every((found) => found.has(keyOf(finding)))
        ? finding
        : { ...finding, environment },
    ),
  );
}

/** Without the object, whose namespace may differ from one environment to the next. */
function keyOf({ file, line, column, severity, message }: Finding): string {
  return [file, line, column, severity, message].join('\n');
}
