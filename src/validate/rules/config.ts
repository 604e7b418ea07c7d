// Upstream: ValidateConfigMap and ValidateSecret. No message here quotes a value.
import { isObject } from '../../util/json.ts';
import { didYouMean } from '../../util/suggest.ts';
import { tryParseJson } from '../../yaml/json-text.ts';
import type { Field } from './field.ts';
import { dataKey, validKeys } from './names.ts';
import { on, rule, type Check, type Violations, type Rule } from './rule.ts';

const MAX_BYTES = 1024 * 1024;
const ACCOUNT_ANNOTATION = 'kubernetes.io/service-account.name';

function bytesIn(map: Field, encoding: BufferEncoding): number {
  return map.entries.reduce((sum, { text }) => sum + Buffer.byteLength(text, encoding), 0);
}

function fits(object: Field, bytes: number): Violations {
  return (
    bytes > MAX_BYTES &&
    object
      .at('data')
      .keyProblem(`the values hold ${bytes} bytes, and the limit is ${MAX_BYTES}`, 'split them over several objects')
  );
}

function hasKey(secret: Field, ...choices: [string, ...string[]]): Violations {
  // stringData is part of data by now, unless it is malformed.
  const keys = [...secret.at('data').entries, ...secret.at('stringData').entries].map(({ name }) => name);
  if (choices.some((key) => keys.includes(key))) return false;
  const message = `a Secret of type ${secret.at('type').text} needs the key ${choices.join(' or ')}`;
  return secret
    .at('data')
    .keyProblem(
      message,
      didYouMean(choices[0], keys) ? 'check the spelling of its keys' : 'add it, or use type: Opaque',
    );
}

function hasJsonMap(key: string): Check {
  return (secret) => {
    const entry = secret.at('data', key);
    if (!entry.isSet) return hasKey(secret, key);
    const json = tryParseJson(Buffer.from(entry.text, 'base64').toString());
    return (
      json !== null &&
      !isObject(json) &&
      entry.keyProblem(`${key} must hold a JSON object`, 'under data, encode it in base64 exactly once')
    );
  };
}

const SECRET_TYPES = new Map<string, Check>([
  ['kubernetes.io/tls', (secret) => [hasKey(secret, 'tls.crt'), hasKey(secret, 'tls.key')]],
  ['kubernetes.io/basic-auth', (secret) => hasKey(secret, 'username', 'password')],
  ['kubernetes.io/dockercfg', hasJsonMap('.dockercfg')],
  ['kubernetes.io/dockerconfigjson', hasJsonMap('.dockerconfigjson')],
  [
    'kubernetes.io/ssh-auth',
    (secret) => {
      const key = secret.at('data', 'ssh-privatekey');
      return key.value === '' ? key.keyProblem('ssh-privatekey cannot be empty') : hasKey(secret, 'ssh-privatekey');
    },
  ],
  [
    'kubernetes.io/service-account-token',
    (secret) => {
      const account = secret.at('metadata', 'annotations', ACCOUNT_ANNOTATION);
      return (
        account.text === '' && account.problem(`a service account's token needs the annotation ${ACCOUNT_ANNOTATION}`)
      );
    },
  ],
]);

export const CONFIG_RULES: Rule[] = [
  rule('data-key', [
    on(['core.v1.ConfigMap data', 'core.v1.ConfigMap binaryData', 'core.v1.Secret data'], validKeys(dataKey)),
    on('core.v1.ConfigMap', (map) =>
      map
        .at('binaryData')
        .entries.map(
          (entry) =>
            map.at('data').has(entry.name) &&
            entry.keyProblem(`the key ${entry.name} is also in data`, 'keep one of them'),
        ),
    ),
  ]),
  rule('data-size', [
    on('core.v1.ConfigMap', (map) =>
      fits(map, bytesIn(map.at('data'), 'utf8') + bytesIn(map.at('binaryData'), 'base64')),
    ),
    on('core.v1.Secret', (secret) => fits(secret, bytesIn(secret.at('data'), 'base64'))),
  ]),
  rule('secret-type', [on('core.v1.Secret', (secret) => SECRET_TYPES.get(secret.at('type').text)?.(secret))]),
];
