const PAGE = 100;
const TIMEOUT_MS = 30_000;

/** A JSON client for GitHub or GitLab, which take a token and page their lists in the same way. */
export function apiClient(token) {
  async function send(method, url, body) {
    const failure = (cause) => new Error(`${method} ${new URL(url).pathname} failed: ${cause}`);
    const response = await fetch(url, {
      method,
      headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json', 'user-agent': 'keelson' },
      signal: AbortSignal.timeout(TIMEOUT_MS),
      ...(body && { body: JSON.stringify(body) }),
    }).catch((error) => {
      // Not the message, which may quote a malformed token.
      throw failure(error.cause?.code ?? error.name);
    });
    if (response.ok) return response.json();
    const reply = await response.json().catch(() => ({}));
    throw failure(`${response.status} ${typeof reply.message === 'string' ? reply.message : response.statusText}`);
  }

  /** The first item of a paged list that passes a test. */
  async function find(url, isWanted) {
    for (let page = 1; ; page++) {
      const items = await send('GET', `${url}?per_page=${PAGE}&page=${page}`);
      const found = items.find(isWanted);
      if (found || items.length < PAGE) return found;
    }
  }

  return { send, find };
}
