/** Argo CD's `normalize`: the text as a DNS name. */
export function normalize(text: string): string {
  const name = text.replace(/[^-a-z0-9.]/gu, (character) => /^[a-z]/.exec(character.toLowerCase())?.[0] ?? '-');
  return name.slice(0, 253).replace(/^[-.]+|[-.]+$/g, '');
}

/** Argo CD's `slugify`: words and dashes, cut to a length, between two words if `keepsWords`. */
export function slugify(text: string, length: number, keepsWords: boolean): string {
  const words = normalize(text)
    .slice(0, keepsWords ? undefined : length)
    .split(/[-.]/);
  const slug = words.filter(Boolean).join('-');
  if (length <= 0 || slug.length <= length) return slug;
  const dash = slug.lastIndexOf('-', length);
  return slug.slice(0, dash < 0 ? length : dash);
}
