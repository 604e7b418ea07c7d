// Renders what a test file is for. A template is rendered as the one component of an app that is made up for the case.
import { readAppFile, type AppFile } from '../app/app-file.ts';
import { APP_FILE_VERSION } from '../app/app-schema.ts';
import { References } from '../app/references.ts';
import type { Finding } from '../findings/finding.ts';
import { RenderTrace } from '../sources/trace.ts';
import { loadTemplate, type Template } from '../template/template.ts';
import { renderApp, type RenderedApp } from '../workspace/rendered.ts';
import type { Run } from '../workspace/run.ts';
import { nodeAt, sourced, withNodeAt, type Sourced } from '../yaml/sourced.ts';
import { readCases, type Case } from './cases.ts';
import type { Suite } from './suites.ts';

export interface Subject {
  cases: readonly Sourced<Case>[];
  /** Set if it is a template. */
  template?: Template;
  /** Those in which a case runs. */
  environmentsOf(it: Case): (string | undefined)[];
  render(it: Sourced<Case>, environment: string | undefined, run: Run): Promise<RenderedApp>;
}

const newTrace = (): RenderTrace => new RenderTrace();

/** Throws an InputError if the test file is wrong, or what it tests is too broken for any case to say something. */
export function openSubject(suite: Suite, run: Run): Promise<Subject> {
  return suite.isApp ? openApp(suite) : openTemplate(suite, run);
}

async function openApp({ file, folder, name }: Suite): Promise<Subject> {
  const app = readAppFile(folder, name);
  const all = [...app.environments.keys()];
  return {
    cases: await readCases(app.references.read(file), all),
    environmentsOf: ({ env }) => (all.length === 0 ? [undefined] : [env ?? all].flat()),
    render(it, environment, run) {
      const { namespace, kubeVersion = run.options.kubeVersion, apiVersions } = it.value;
      const options = { namespace, kubeVersion, apiVersions };
      return renderApp(app, environment, run.fork({ options, newTrace, values: nodeAt(it, 'values') }));
    },
  };
}

async function openTemplate({ file, folder, name }: Suite, run: Run): Promise<Subject> {
  const references = new References();
  const cases = await readCases(references.read(file), undefined);
  const key = folder.tree.display(folder.path);
  if (!run.templates.has(key)) run.templates.set(key, loadTemplate(folder.tree, folder.path));
  return {
    cases,
    template: await run.templates.get(key)!,
    environmentsOf: ({ env }) => [env].flat(),
    async render(it, environment, caseRun) {
      const {
        component = name,
        namespace = 'default',
        kubeVersion = run.options.kubeVersion,
        apiVersions = [],
      } = it.value;
      // It has the case's position, so `..` is relative to the test file.
      const settings = {
        version: APP_FILE_VERSION,
        name: component,
        namespace,
        apiVersions,
        ...(kubeVersion && { kubeVersion }),
      };
      const document = sourced({ ...settings, components: { [component]: { template: '..' } } }, it);
      const values = nodeAt(it, 'values');
      const app: AppFile = {
        folder,
        folderName: name,
        references,
        document: values ? withNodeAt(document, ['components', component, 'values'], values) : document,
        environments: new Map(environment === undefined ? [] : [[environment, sourced({}, it)]]),
      };
      const rendered = await renderApp(app, environment, caseRun.fork({ options: { kubeVersion }, newTrace }), {});
      return { ...rendered, findings: rendered.findings.map(withHintForCase) };
    },
  };
}

function withHintForCase(finding: Finding): Finding {
  if (finding.rule === 'not-locked') return { ...finding, hint: 'give the case a value instead' };
  return finding.rule === 'unknown-fact'
    ? { ...finding, hint: 'set kubeVersion in the case, or pass --kube-version' }
    : finding;
}
