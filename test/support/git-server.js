import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { GIT_ENV, repository } from './git.js';

/** git's own `http-backend` on loopback, which also serves plain files. `login` is `USER:PASSWORD`. */
export async function gitServer({ login } = {}) {
  const [repositories, files, requests] = [new Map(), new Map(), []];
  const answer = async (request, response) => {
    const { pathname, search } = new URL(request.url, 'http://127.0.0.1');
    requests.push(pathname);
    if (files.has(pathname)) return response.end(files.get(pathname));
    if (login && request.headers.authorization !== `Basic ${btoa(login)}`)
      return response.writeHead(401, { 'WWW-Authenticate': 'Basic' }).end();
    const [, name, rest] = /^\/team\/(\w+)(?:\.git)?(\/.*)$/.exec(pathname) ?? [];
    if (!repositories.has(name)) return response.writeHead(404).end();
    const env = {
      ...GIT_ENV,
      GIT_PROJECT_ROOT: repositories.get(name),
      GIT_HTTP_EXPORT_ALL: '1',
      GIT_PROTOCOL: request.headers['git-protocol'] ?? '',
      PATH_INFO: `/.git${rest}`,
      QUERY_STRING: search.slice(1),
      REQUEST_METHOD: request.method,
      CONTENT_TYPE: request.headers['content-type'] ?? '',
    };
    const backend = spawn('git', ['http-backend'], { env, stdio: ['pipe', 'pipe', 'ignore'] });
    request.pipe(backend.stdin);
    const printed = await buffer(backend.stdout);
    const end = printed.indexOf('\r\n\r\n');
    const headers = printed.toString('latin1', 0, end).split('\r\n');
    return response
      .writeHead(200, Object.fromEntries(headers.map((it) => it.split(': '))))
      .end(printed.subarray(end + 4));
  };
  const server = createServer((request, response) => void answer(request, response));
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const { port } = server.address();
  const origin = `http://127.0.0.1:${port}`;
  return {
    origin,
    requests,
    start: () => once(server.listen(port, '127.0.0.1').unref(), 'listening'),
    stop: () => once(server.close(), 'close'),
    /** A repository with a commit for each set of files, tagged v1.0.0, v2.0.0 and so on. */
    add(name, ...releases) {
      const repo = repository();
      const commits = releases.map((release, index) => {
        const commit = repo.commit(release);
        repo.git('tag', '--annotate', '--message', 'release', `v${index + 1}.0.0`);
        return commit;
      });
      repositories.set(name, repo.path);
      return { ...repo, commits, url: `${origin}/team/${name}` };
    },
    /** Gives the file's URL. */
    addFile(path, content) {
      files.set(path, content);
      return origin + path;
    },
  };
}
