import { NoAnswerError } from '../files/errors.ts';
import { render, type RenderResult } from '../pipeline/render.ts';

type Variables = Readonly<Record<string, string | undefined>>;

/** What the plugin prints for the app in `cwd`: the same bytes as `render`, or nothing. */
export async function generate(cwd: string, variables: Variables): Promise<RenderResult> {
  const result = await render({
    cwd,
    env: environmentIn(variables.ARGOCD_APP_PARAMETERS),
    argocdFacts: {
      namespace: variables.ARGOCD_APP_NAMESPACE || undefined,
      kubeVersion: variables.KUBE_VERSION || undefined,
      apiVersions: variables.KUBE_API_VERSIONS ? variables.KUBE_API_VERSIONS.split(',') : undefined,
    },
  });
  if (result.objects.length === 0)
    throw new NoAnswerError('the app renders no objects, so Argo CD would prune all of it');
  return result;
}

function environmentIn(json: string | undefined): string | undefined {
  const parameters = (JSON.parse(json || 'null') ?? []) as { name: string; string?: string }[];
  const unknown = parameters.find(({ name }) => name !== 'env');
  if (unknown) throw new NoAnswerError(`unknown plugin parameter ${unknown.name}`, 'the plugin takes env');
  return parameters.at(-1)?.string || undefined;
}
