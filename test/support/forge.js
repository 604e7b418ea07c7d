// A loopback stand-in for the parts of GitHub's and GitLab's APIs that the CI recipes use, after their documentation.
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

export const TOKEN = 'writer';
export const READ_ONLY_TOKEN = 'reader';
/** Whose token it is, as each host names the author of a comment. */
export const BOT = { user: { login: 'github-actions[bot]' }, author: { id: 1 } };
export const PERSON = { user: { login: 'person' }, author: { id: 2 } };

/** Serves request 7 of the repository `org/platform`, or project 5. A test reads and seeds `comments` and `pulls`. */
export async function startForge() {
  const [comments, pulls, requests] = [[], [], []];
  const add = (list, item) => list[list.push({ id: list.length, ...item }) - 1];
  const pageOf = (list, query) => {
    const size = Math.min(100, Number(query.get('per_page') ?? 20));
    return list.slice((Number(query.get('page') ?? 1) - 1) * size).slice(0, size);
  };
  const isAskedFor = (query) => (pull) =>
    pull.state === query.get('state') && `org:${pull.head}` === query.get('head') && pull.base === query.get('base');
  const thread = '(?:repos/org/platform/issues/7/comments|v4/projects/5/merge_requests/7/notes)';
  const editComment = ({ id, body }) => Object.assign(comments[id], body);
  const routes = {
    'POST /graphql': () => ({ data: { viewer: BOT.user } }),
    'GET /v4/user': () => BOT.author,
    [`GET /${thread}`]: ({ query }) => pageOf(comments, query),
    [`POST /${thread}`]: ({ body }) => add(comments, { ...BOT, ...body }),
    'PATCH /repos/org/platform/issues/comments/(\\d+)': editComment,
    'PUT /v4/projects/5/merge_requests/7/notes/(\\d+)': editComment,
    'GET /repos/org/platform/pulls': ({ query }) => pulls.filter(isAskedFor(query)),
    'POST /repos/org/platform/pulls': ({ body }) =>
      add(pulls, { ...body, number: pulls.length + 1, state: 'open', html_url: `${url}/pull/${pulls.length + 1}` }),
    'PATCH /repos/org/platform/pulls/(\\d+)': ({ id, body }) => Object.assign(pulls[id - 1], body),
  };

  async function answer(request) {
    const { pathname, searchParams: query } = new URL(request.url, url);
    const line = `${request.method} ${pathname}`;
    requests.push(line);
    const body = request.method === 'GET' ? undefined : await json(request);
    const token = request.headers.authorization?.replace('Bearer ', '');
    if (![TOKEN, READ_ONLY_TOKEN].includes(token)) return [401, { message: 'Bad credentials' }];
    if (token !== TOKEN && body && pathname !== '/graphql') return [403, { message: 'Resource not accessible' }];
    if (body?.body?.length > 65_536) return [422, { message: 'Body is too long' }];
    for (const [pattern, handle] of Object.entries(routes)) {
      const match = new RegExp(`^${pattern}$`).exec(line);
      if (match) return [200, handle({ id: match[1], query, body })];
    }
    return [404, { message: 'Not Found' }];
  }

  const server = createServer(async (request, response) => {
    const [status, reply] = await answer(request);
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(reply));
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  server.unref();
  const url = `http://127.0.0.1:${server.address().port}`;
  return { url, comments, pulls, requests, seed: (author, body) => add(comments, { ...author, body }) };
}
