import { Facts } from '../../app/facts.ts';
import { textAt } from '../../manifest/field-path.ts';
import type { Manifest } from '../../manifest/object.ts';
import type { Output } from '../../manifest/output.ts';
import { warnOfCiphertext } from '../../manifest/sops.ts';
import { withNamespace, type Desired } from '../../pipeline/desired.ts';
import type { Run } from '../../pipeline/run.ts';

export function destinationOf(application: Manifest): string | undefined {
  return textAt(application.value, 'spec', 'destination', 'namespace') || undefined;
}

/** Output that no keelson app governs. */
export async function desiredOutput(output: Output, application: Manifest, run: Run): Promise<Desired> {
  const facts = new Facts([{ namespace: destinationOf(application) }, run.options]);
  return withNamespace({ ...output, ...warnOfCiphertext(output), facts, crds: await run.crds() });
}
