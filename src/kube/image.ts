export interface Image {
  /** With its registry: `docker.io/library/nginx`. */
  repository: string;
  tag: string | undefined;
  digest: string | undefined;
}

/** Whether `actual` is the image that `desired` asks for. A desired digest decides alone. */
export function isSameImage(desired: string, actual: string): boolean {
  const [want, have] = [parseImage(desired), parseImage(actual)];
  if (want.digest) return want.digest === have.digest;
  return want.repository === have.repository && want.tag === have.tag;
}

/** What a runtime reports for an image that has no name. */
export function isImageId(text: string): boolean {
  return /^(sha256:)?[\da-f]{64}$/.test(text);
}

/** Fills in what a container runtime does: the registry, `library/` and the tag. */
export function parseImage(text: string): Image {
  const [named = '', digest] = text.split('@');
  const colon = named.lastIndexOf(':');
  const hasTag = colon > named.lastIndexOf('/');
  const parts = (hasTag ? named.slice(0, colon) : named).split('/');
  const hasRegistry = parts.length > 1 && /[.:A-Z]|^localhost$/.test(parts[0]!);
  const registry = hasRegistry ? parts.shift()!.replace(/^index\.docker\.io$/, 'docker.io') : 'docker.io';
  if (registry === 'docker.io' && parts.length === 1) parts.unshift('library');
  const impliedTag = digest ? undefined : 'latest';
  return { repository: [registry, ...parts].join('/'), tag: hasTag ? named.slice(colon + 1) : impliedTag, digest };
}
