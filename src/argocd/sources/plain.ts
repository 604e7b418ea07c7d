import { Facts } from '../../app/facts.ts';
import type { Manifest } from '../../kube/object.ts';
import type { Output } from '../../kube/output.ts';
import { warnOfCiphertext } from '../../kube/sops.ts';
import { textAt } from '../../util/field-path.ts';
import { withNamespace, type RenderedApp } from '../../workspace/rendered.ts';
import type { Run } from '../../workspace/run.ts';

export function destinationOf(application: Manifest): string | undefined {
  return textAt(application.value, 'spec', 'destination', 'namespace') || undefined;
}

/** Output that no keelson app governs. */
export async function desiredOutput(output: Output, application: Manifest, run: Run): Promise<RenderedApp> {
  const facts = new Facts([{ namespace: destinationOf(application) }, run.options]);
  return withNamespace({ ...output, ...warnOfCiphertext(output), facts, crds: await run.crds() });
}
