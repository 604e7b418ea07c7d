// Puts one object to keelson and to a real server.
import { setTimeout as sleep } from 'node:timers/promises';
import { apiPath } from '../../src/cluster/discovery.ts';
import { evaluateObjects } from '../../src/evaluation/objects.ts';
import { SourceText } from '../../src/files/source-text.ts';
import type { Finding } from '../../src/findings/finding.ts';
import type { KubeObject } from '../../src/kube/object.ts';
import { readManifests } from '../../src/kube/read.ts';
import type { SchemaCatalog } from '../../src/schema/catalog.ts';
import type { KindSchema } from '../../src/schema/schema.ts';
import type { ApiServer } from '../lib/api-server.ts';
import type { Corpus } from './corpus.ts';

/** The server's reasons for refusing an object. */
export interface Refusal {
  message: string;
  details?: { causes?: { field?: string; message: string }[] };
}

export async function keelsonFindings(object: KubeObject, catalog: SchemaCatalog): Promise<Finding[]> {
  const { manifests, findings } = readManifests(new SourceText('mutant.json', JSON.stringify(object)));
  return [...findings, ...(await evaluateObjects({ manifests }, { catalog })).findings];
}

/** A strict dry run of creating the object. Undefined if the server would create it. */
export async function serverRefusal(
  server: ApiServer,
  object: KubeObject,
  kind: KindSchema,
): Promise<Refusal | undefined> {
  const { status, body } = await server.request(
    'POST',
    `${collectionOf(object, kind)}?dryRun=All&fieldValidation=Strict`,
    object,
  );
  const refusal = body as Refusal & { reason?: string };
  // The corpus's CRDs are installed, and the server looks for a namesake only after it has validated.
  return status === 201 || refusal.reason === 'AlreadyExists' ? undefined : refusal;
}

/** Creates the corpus's CRDs, and waits until the server has a route for each of its kinds. */
export async function installCrds(server: ApiServer, { crds, samples }: Corpus): Promise<void> {
  for (const crd of crds) await server.request('POST', '/apis/apiextensions.k8s.io/v1/customresourcedefinitions', crd);
  for (const { object, kind } of samples.filter((it) => it.kind.custom)) {
    for (let attempt = 0; (await server.request('GET', collectionOf(object, kind))).status !== 200; attempt++) {
      if (attempt === 600) throw new Error(`the server does not serve ${kind.kind}`);
      await sleep(100);
    }
  }
}

export function collectionOf({ metadata }: KubeObject, { apiVersion, namespaced, plural }: KindSchema): string {
  // A mutant's metadata may be anything, and a URL cannot hold every name.
  const namespace = metadata?.namespace;
  const segment = typeof namespace === 'string' && /^[\w-]+$/.test(namespace) ? namespace : 'default';
  return `${apiPath(apiVersion)}${namespaced ? `/namespaces/${segment}` : ''}/${plural}`;
}
