// JSON may hold these as they are, but YAML 1.1 refuses them or takes them for line breaks.
// Those that reorder text would do so on the terminal.
const UNSAFE_IN_YAML = /[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff\u202a-\u202e\u2066-\u2069]/g;

/** A double-quoted string that JSON and YAML readers all read alike. */
export function quote(text: string): string {
  return escapeForYaml(JSON.stringify(text));
}

export function escapeForYaml(json: string): string {
  if (json.search(UNSAFE_IN_YAML) < 0) return json;
  // In pieces, because `replace` holds all its matches at once.
  return json.replace(/[^]{1,65536}/g, (piece) => piece.replace(UNSAFE_IN_YAML, unicodeEscape));
}

export function unicodeEscape(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
}
