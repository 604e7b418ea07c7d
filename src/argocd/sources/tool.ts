import type { Manifest } from '../../kube/object.ts';
import type { Output } from '../../kube/output.ts';
import type { ToolContext } from '../../sources/tool/workspace.ts';
import type { Run } from '../../workspace/run.ts';
import { nodeAt } from '../../yaml/sourced.ts';
import { Unsupported } from '../unsupported.ts';

/** The rules by which keelson refuses input that Argo CD may well render. */
const BEYOND_US: Record<string, string> = {
  'remote-source': 'it builds on something remote, which keelson does not fetch',
  'kustomize-plugin': 'it needs a kustomize plugin or helmCharts, which keelson does not run',
};

export function toolContext(application: Manifest, { masker, options }: Run): ToolContext {
  const at = nodeAt(application, 'metadata', 'name') ?? application;
  return { at, masker, variables: options.variables, signal: options.signal };
}

export function unlessBeyondUs(output: Output): Output {
  const refusal = output.findings.find(({ rule }) => Object.hasOwn(BEYOND_US, rule));
  if (refusal) throw new Unsupported(BEYOND_US[refusal.rule]);
  return output;
}
