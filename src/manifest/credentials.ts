import { isObject, type Json, type JsonObject } from './json.ts';

const CREDENTIAL_KEY = /(password|passphrase|token|(api|access|secret|private)[-_]?key|client[-_]?secret)$/i;
const YAML_ENTRY = /^[ \t-]*["']?([\w.-]+)["']?:[ \t]+(?:"(.*)"|'(.*)'|(\S+))/gm;
/** A template, a variable, a placeholder for a plugin, or the start of a block. */
const NOT_A_LITERAL = /^[$<|>]|\{\{/;

/** The values and parameters in an Application or ApplicationSet whose names say that they are credentials. */
export function credentialsIn({ apiVersion, kind, spec }: JsonObject): string[] {
  const isApplication = apiVersion === 'argoproj.io/v1alpha1' && (kind === 'Application' || kind === 'ApplicationSet');
  return isApplication ? below('', spec) : [];
}

function below(key: string, value: Json | undefined): string[] {
  if (Array.isArray(value)) return value.flatMap((item) => below(key, item));
  if (isObject(value)) {
    const { name } = value;
    return Object.entries(value).flatMap(([inner, child]) =>
      below(inner === 'value' && typeof name === 'string' ? name : inner, child),
    );
  }
  if (typeof value !== 'string') return [];
  if (CREDENTIAL_KEY.test(key)) return NOT_A_LITERAL.test(value) ? [] : [value];
  if (key !== 'values') return [];
  return [...value.matchAll(YAML_ENTRY)].flatMap(([, inner = '', double, single, plain]) =>
    below(inner, double ?? single ?? plain),
  );
}
