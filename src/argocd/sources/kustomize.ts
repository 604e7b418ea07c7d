import { renderKustomize, touchKustomize } from '../../sources/kustomize/kustomize.ts';
import { isObject } from '../../util/json.ts';
import { desiredOutput } from './plain.ts';
import type { Source, SourceContext } from './source.ts';
import { folderOf } from './spec.ts';
import { toolContext, unlessBeyondUs } from './tool.ts';

export function kustomizeSource({ source, tree, application }: SourceContext): Source {
  const build = { tree, path: folderOf(source), edits: isObject(source.kustomize) ? source.kustomize : undefined };
  touchKustomize(build);
  return {
    render: async (run) =>
      desiredOutput(unlessBeyondUs(await renderKustomize(build, toolContext(application, run))), application, run),
  };
}
