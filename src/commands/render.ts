import { checkRender, type RenderResult } from '../evaluation/render.ts';
import type { InputOptions } from '../workspace/options.ts';
import { refuseEmpty, renderPath } from '../workspace/render.ts';
import { Run } from '../workspace/run.ts';

export interface RenderOptions extends InputOptions {
  /** An app, a manifest file, a folder of either, or `-`. By default the working folder. */
  path?: string | undefined;
  /** False skips validation. */
  validate?: boolean | undefined;
}

export function render(options: RenderOptions = {}): Promise<RenderResult> {
  const { path = '.', validate = true } = options;
  return Run.start(options, async (run) => {
    const rendered = await renderPath(path, run);
    const result = await checkRender(rendered, validate, run);
    refuseEmpty(rendered, path);
    return result;
  });
}
