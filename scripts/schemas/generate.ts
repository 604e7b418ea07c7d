import type { Bundle } from '../../src/schema/bundle.ts';
import type { ApiServer } from '../lib/api-server.ts';
import { keepWhatIsEnforced } from './enforcement.ts';
import { readServer, type Send } from './openapi.ts';

/** Everything that keelson bundles about one server. It only reads and sends dry runs. */
export async function generateBundle(server: ApiServer): Promise<Bundle> {
  const send = (async (path, body) => {
    const reply = await server.request(body === undefined ? 'GET' : 'POST', path, body);
    return { body: reply.body, warning: /^299 - "(.*)"$/.exec(reply.headers.warning ?? '')?.[1] };
  }) as Send;
  const bundle = await readServer(send);
  await keepWhatIsEnforced(bundle, send);
  return bundle;
}
