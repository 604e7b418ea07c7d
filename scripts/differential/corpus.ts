import { readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { SourceText } from '../../src/files/source-text.ts';
import { InputError } from '../../src/findings/finding.ts';
import type { KubeObject } from '../../src/kube/object.ts';
import { readManifests } from '../../src/kube/read.ts';
import { loadCatalog, type SchemaCatalog } from '../../src/schema/catalog.ts';
import { isCrd } from '../../src/schema/crd.ts';
import type { KindSchema } from '../../src/schema/schema.ts';

const FOLDER = resolve(import.meta.dirname, '../../fixtures/corpus');

/** A valid object. */
export interface Sample {
  object: KubeObject;
  kind: KindSchema;
  /** Its file in fixtures/corpus. What is in `dry-run-only.yaml` must never be created. */
  file: string;
}

export interface Corpus {
  samples: Sample[];
  /** What a server needs before it can judge the custom resources. */
  crds: KubeObject[];
  /** The version's kinds, and those of `crds`. */
  catalog: SchemaCatalog;
}

/** The samples whose kinds a Kubernetes version serves. */
export function loadCorpus(kubeVersion?: string): Corpus {
  const files = readdirSync(FOLDER).filter((file) => file.endsWith('.yaml'));
  const written = files.sort().flatMap((file) => objectsIn(file).map((object) => ({ object, file })));
  const crds = written.map(({ object }) => object).filter(isCrd);
  const catalog = loadCatalog(kubeVersion).withCrds(crds);
  const samples = written.flatMap(({ object, file }) => {
    const kind = catalog.find(object.apiVersion, object.kind);
    return kind ? [{ object, kind, file }] : [];
  });
  return { samples, crds, catalog };
}

function objectsIn(file: string): KubeObject[] {
  const { manifests, findings } = readManifests(new SourceText(file, readFileSync(join(FOLDER, file), 'utf8')));
  if (findings.length > 0) throw new InputError(findings);
  return manifests.map(({ value }) => value);
}
