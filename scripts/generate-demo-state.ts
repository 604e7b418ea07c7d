// Writes the live state for `npm start`: fixtures/platform applied to a real API server, and then changed behind its back.
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { render } from '../src/index.ts';
import type { KubeObject } from '../src/kube/object.ts';
import { TRACKING_ID, trackingIdOf } from '../src/sync/tracking.ts';
import { parseJson } from '../src/yaml/json-text.ts';
import { writeYamlStream } from '../src/yaml/write.ts';
import { startApiServer } from './lib/api-server.ts';
import { findBinary } from './lib/binaries.ts';

const HEADER = '# Saved from a real kube-apiserver by scripts/generate-demo-state.ts.\n';

const server = await startApiServer();
const kubectl = (command: string, input?: string): string =>
  execFileSync(findBinary('kubectl')!, ['--kubeconfig', server.kubeconfig, ...command.split(' ')], {
    input,
    encoding: 'utf8',
  });

function asArgocdApplies(object: KubeObject): KubeObject {
  const annotations = { ...object.metadata.annotations, [TRACKING_ID]: trackingIdOf(object, 'platform') };
  return { ...object, metadata: { ...object.metadata, annotations } };
}

try {
  kubectl('apply -f test/support/crds/routes.route.openshift.io.yaml');
  kubectl('wait --for=condition=Established crd --all');
  const { objects } = await render({ path: 'fixtures/platform' });
  kubectl('apply -f -', writeYamlStream(objects.map(asArgocdApplies)));
  kubectl('-n platform set image statefulset/catalog catalog=registry.example.com/platform/catalog:2.4.0');
  kubectl('-n platform set env statefulset/catalog LOG_LEVEL=debug');
  kubectl('-n platform scale deployment/tenant-a --replicas=1');

  const { items } = parseJson(kubectl('get -o json -f -', writeYamlStream(objects))) as { items: KubeObject[] };
  writeFileSync('fixtures/live/platform.yaml', HEADER + writeYamlStream(items));
} finally {
  await server.stop();
}
