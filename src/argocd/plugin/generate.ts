import { isAppFileName } from '../../app/app-file.ts';
import { checkRender, type RenderResult } from '../../evaluation/render.ts';
import type { Variables } from '../../files/variables.ts';
import { RULE_SUMMARIES } from '../../findings/rules.ts';
import type { RuleLevels } from '../../findings/severities.ts';
import { NoAnswerError } from '../../util/errors.ts';
import { renderPath } from '../../workspace/render.ts';
import type { RenderedApp } from '../../workspace/rendered.ts';
import { Run } from '../../workspace/run.ts';
import { parametersInVariable } from './parameters.ts';
import { argocdFacts, sidecarSettings } from './sidecar.ts';
import { Veto } from './veto.ts';

/** What the plugin prints for the app in `cwd`: the same bytes as `render`, or nothing. */
export async function generate(cwd: string, variables: Variables, signal: AbortSignal): Promise<RenderResult> {
  const sidecar = sidecarSettings(variables);
  const { allow, ...parameters } = parametersInVariable(variables.ARGOCD_APP_PARAMETERS);
  // The guard validates too, and has to be as lenient.
  const isLenient = sidecar.validation === 'warn' || (sidecar.guard !== undefined && !parameters.validate);
  const rules = isLenient ? everyRuleAsWarning() : undefined;
  const options = { ...parameters, cwd, variables, signal, rules, confined: true, argocdFacts: argocdFacts(variables) };

  return Run.start(options, async (run) => {
    expectApp(run);
    const rendered = await renderPath('.', run).catch(inPluginTerms);
    const result = await checkRender(rendered, parameters.validate, run);
    if (result.objects.length === 0 && !allowsEmpty(rendered)) {
      throw new Veto([
        'the app renders no objects, so Argo CD would prune all of it (if that is meant, set allowEmpty: true)',
      ]);
    }
    if (sidecar.guard !== undefined) {
      const { guard } = await import('./guard.ts');
      result.skipped.push(...(await guard(rendered, { settingsFile: sidecar.guard, variables, allow }, run)));
    }
    return result;
  });
}

/** What is left of an app without its app file may still render, and Argo CD would prune the rest. */
function expectApp(run: Run): void {
  const { tree, path } = run.paths.folder('.');
  if (!tree.list(path).some(isAppFileName))
    throw new NoAnswerError("the Application's path holds no keelson.yaml", 'give each app an Application of its own');
}

function allowsEmpty(rendered: readonly RenderedApp[]): boolean {
  return rendered.every(({ app }) => app?.settings.value.allowEmpty);
}

function everyRuleAsWarning(): RuleLevels {
  return Object.fromEntries([...RULE_SUMMARIES.keys()].map((id) => [id, 'warning']));
}

/** Whoever reads the error has no command line. */
function inPluginTerms(error: unknown): never {
  if (error instanceof NoAnswerError)
    error.message = error.message.replace(/--(env|set|values)\b/, 'the plugin parameter $1');
  throw error;
}
