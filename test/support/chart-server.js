import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { binary } from './binaries.js';
import { scratch } from './scratch.js';

/** The real helm, with `HOME` as its home. It does not block, so a server in this process can answer it. */
export async function helmIn(cwd, HOME, ...args) {
  return (await promisify(execFile)(binary('helm'), args, { cwd, env: { HOME } })).stdout;
}

/** A chart repository on loopback, as `helm package` and `helm repo index` make one. `login` is `USER:PASSWORD`. */
export async function chartServer({ login } = {}) {
  const folder = scratch();
  const requests = [];
  const server = createServer(({ url, headers }, response) => {
    requests.push(url);
    if (login && headers.authorization !== `Basic ${btoa(login)}`) return response.writeHead(401).end();
    return readFile(join(folder, url)).then(
      (body) => response.end(body),
      () => response.writeHead(404).end(),
    );
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    requests,
    /** Each chart is `{ 'path/in/chart': content }`. */
    async publish(...charts) {
      await helmIn(folder, folder, 'package', ...charts.map((files) => scratch(files)));
      await helmIn(folder, folder, 'repo', 'index', '.');
    },
  };
}
