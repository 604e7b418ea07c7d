import type { Manifest } from '../kube/object.ts';
import type { Template } from '../template/template.ts';
import { TemplateTrace } from '../template/trace.ts';
import type { Sourced } from '../yaml/sourced.ts';

export interface TracedTemplate {
  template: Template;
  /** With their defaults. */
  values: Sourced;
  trace: TemplateTrace;
}

/** The steps of one app's render, which only `why` and `test` ask for. */
export class RenderTrace {
  /** By component. */
  readonly templates = new Map<string, TracedTemplate>();
  /** For each object that a patch made: the object before it. */
  readonly patched = new Map<Manifest, { before: Manifest; patch: Sourced }>();
  /** The app's objects in their order, as the components gave them: without the app's namespace. */
  outputs: readonly Manifest[] = [];

  watchTemplate(component: string, template: Template, values: Sourced): TemplateTrace {
    const trace = new TemplateTrace();
    this.templates.set(component, { template, values, trace });
    return trace;
  }
}
