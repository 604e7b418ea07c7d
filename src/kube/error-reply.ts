// What curl saves when a server refuses it.
import { valueAt } from '../util/field-path.ts';
import { isObject, type Json } from '../util/json.ts';

const LONGEST_REPLY = 2000;
const REASON =
  '((\\w+ )?not found|forbidden|unauthorized|access denied|bad (request|gateway|credentials)|too many requests|' +
  'internal server error|service (temporarily )?unavailable|gateway time-?out)';
/** A number and a word are not enough: `512 MB` is a value. */
const STATUS = new RegExp(`^([45]\\d\\d: [a-z ]+|([45]\\d\\d )?${REASON}\\.?|error code: \\d{3,4})$`, 'i');
/** Go's and Express's redirects, and the errors of S3 and its like. */
const REDIRECT = /^(<a href="[^"]*">[a-z ]+<\/a>\.|[a-z ]+\. Redirecting to \S+)$/i;
const XML_ERROR = /^(<\?xml[^>]*>\s*)?<Error>\s*<Code>/;
const JSON_KEY = /^(message|errors?|error_description|detail|documentation_url|status|statusCode|code)$/;

/** Only a reply that is known by its words. A web page may be an error too, or may be meant. */
export function isErrorReply(text: string): boolean {
  if (text.length > LONGEST_REPLY) return false;
  const reply = text.trim();
  return [STATUS, REDIRECT, XML_ERROR].some((it) => it.test(reply)) || (reply.startsWith('{') && isJsonError(reply));
}

/** `{"message": "hello"}` is data, so a field must also give a status. */
function isJsonError(text: string): boolean {
  let value: Json;
  try {
    value = JSON.parse(text) as Json;
  } catch {
    return false;
  }
  if (!isObject(value) || !Object.keys(value).every((key) => JSON_KEY.test(key))) return false;
  const fields = Object.values(valueAt(value, ['errors', 0]) ?? value) as Json[];
  return 'documentation_url' in value || fields.some((it) => typeof it === 'string' && STATUS.test(it));
}
