import { apiPath } from '../../src/cluster/discovery.ts';
import { typeNameOf, type Bundle } from '../../src/schema/bundle.ts';
import { bundleOf, type OpenApiDocument } from '../../src/schema/openapi.ts';
import type { ApiServer } from '../lib/api-server.ts';
import { keepWhatIsEnforced, type Send } from './enforcement.ts';

/** Everything that keelson bundles about one server. It only reads and sends dry runs. */
export async function generateBundle(server: ApiServer): Promise<Bundle> {
  const send = (async (path, body) => {
    const reply = await server.request(body === undefined ? 'GET' : 'POST', path, body);
    return { body: reply.body, warning: /^299 - "(.*)"$/.exec(reply.headers.warning ?? '')?.[1] };
  }) as Send;
  const bundle = await readOpenApi(send);
  for (const [key, kind] of Object.entries(bundle.kinds)) {
    const { warning } = await send(`${apiPath(typeNameOf(key).apiVersion)}/${kind.plural}?limit=1`);
    if (warning) kind.deprecation = warning;
  }
  await keepWhatIsEnforced(bundle, send);
  return bundle;
}

async function readOpenApi(send: Send): Promise<Bundle> {
  const { body: version } = await send<{ gitVersion: string }>('/version');
  const { body: discovery } = await send<{ groups: { versions: { groupVersion: string }[] }[] }>('/apis');
  const apiVersions = ['v1', ...discovery.groups.flatMap((group) => group.versions.map((it) => it.groupVersion))];
  const replies = await Promise.all(apiVersions.map((it) => send<OpenApiDocument>(`/openapi/v3${apiPath(it)}`)));
  return bundleOf(
    version.gitVersion,
    replies.map(({ body }) => body),
  );
}
