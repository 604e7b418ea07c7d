// OpenAPI's `required` and `enum` come from comments in Go source, and the server's validation often disagrees.
// So each is broken in a dry run, wherever it can occur, and kept only if the server complains of it.
import { apiPath } from '../../src/cluster/discovery.ts';
import { typeNameOf, type Bundle, type BundledKind, type BundledSchema } from '../../src/schema/bundle.ts';
import type { FieldPath } from '../../src/util/field-path.ts';
import { isObject, type Json, type JsonObject } from '../../src/util/json.ts';

/** Sends a request to the API server: a GET, or with a body a POST. */
export type Send = <T>(path: string, body?: unknown) => Promise<{ body: T; warning: string | undefined }>;

/** One complaint in the server's rejection. */
interface Cause {
  reason: string;
  field?: string;
  message: string;
}

type DryRun = (object: Json) => Promise<Cause[]>;

/** A field of one kind. */
interface Place {
  path: FieldPath;
  /** An object that has `value` here, and little else. */
  objectWith: (value: Json) => Json;
}

/** A `required` field or an `enum`, at one of its places. */
interface Claim extends Place {
  schema: BundledSchema;
  /** The required field of `schema`; without one, the claim is about its enum. */
  field?: string;
}

interface Verdict extends Claim {
  enforced: boolean;
  /** Values outside the enum that the server takes. */
  accepted?: string[];
}

const UNLISTED = 'NoSuchValue';

/** Corrects the bundle in place. */
export async function keepWhatIsEnforced(bundle: Bundle, send: Send): Promise<void> {
  const byKind = new Map<BundledKind, Verdict[]>();
  for (const [key, kind] of Object.entries(bundle.kinds)) {
    const dryRun = dryRunner(key, kind, send);
    const verdicts: Verdict[] = [];
    for (const claim of claimsIn({ $ref: kind.definition }, { path: [], objectWith: (value) => value }, bundle)) {
      verdicts.push(await (claim.field === undefined ? tryEnum(claim, dryRun) : tryRequired(claim, dryRun)));
    }
    byKind.set(kind, verdicts);
  }

  const enforced = [...byKind.values()].flat().filter((it) => it.enforced);
  for (const definition of Object.values(bundle.definitions)) correct(definition, enforced);
  for (const [kind, verdicts] of byKind) {
    const lenient = lenientFields(verdicts);
    if (lenient.length > 0) kind.lenient = lenient;
  }
}

function* claimsIn(schema: BundledSchema, place: Place, bundle: Bundle, within: string[] = []): Generator<Claim> {
  const { $ref } = schema;
  if ($ref && !within.includes($ref)) yield* claimsIn(bundle.definitions[$ref]!, place, bundle, [...within, $ref]);
  if (schema.enum) yield { ...place, schema };
  if (schema.items) {
    const item: Place = { path: [...place.path, 0], objectWith: (value) => place.objectWith([value]) };
    yield* claimsIn(schema.items, item, bundle, within);
  }
  for (const [field, child] of Object.entries(schema.properties ?? {})) {
    const objectWith = (value: Json): Json => place.objectWith({ ...requiredScalars(schema), [field]: value });
    const inner = { path: [...place.path, field], objectWith };
    if (schema.required?.includes(field)) yield { ...inner, schema, field };
    yield* claimsIn(child, inner, bundle, within);
  }
}

/** The server often stops at the first missing field of a map, so a probe fills in the others. */
function requiredScalars({ required = [], properties }: BundledSchema): JsonObject {
  return Object.fromEntries(required.map((field) => [field, sampleOf(properties![field]!)]));
}

function sampleOf(schema: BundledSchema): Json {
  if (schema.type === 'string' && schema.format === undefined) return schema.enum?.[0] ?? 'a';
  return schema.type === 'integer' ? 1 : null;
}

function dryRunner(key: string, { plural, namespaced }: BundledKind, send: Send): DryRun {
  const { apiVersion } = typeNameOf(key);
  const url = `${apiPath(apiVersion)}${namespaced ? '/namespaces/default' : ''}/${plural}?dryRun=All`;
  return async (object) => {
    if (isObject(object)) object.metadata = { name: 'probe', ...(isObject(object.metadata) && object.metadata) };
    const { body } = await send<{ details?: { causes?: Cause[] } }>(url, object);
    return body.details?.causes ?? [];
  };
}

async function tryRequired(claim: Claim, dryRun: DryRun): Promise<Verdict> {
  // To the server, null is an absent field.
  const causes = await dryRun(claim.objectWith(null));
  if (causes.some((cause) => isAbout(cause, claim.path))) return { ...claim, enforced: true };
  const sample = sampleOf(claim.schema.properties![claim.field!]!);
  const cured = sample === null ? [] : without(causes, await dryRun(claim.objectWith(sample)));
  return { ...claim, enforced: cured.length > 0 };
}

async function tryEnum(claim: Claim, dryRun: DryRun): Promise<Verdict> {
  const causes = await dryRun(claim.objectWith(UNLISTED));
  const complaint =
    causes.find((cause) => cause.message.includes(`value: "${UNLISTED}"`)) ??
    without(causes, await dryRun(claim.objectWith(sampleOf(claim.schema))))[0];
  if (!complaint) return { ...claim, enforced: false };
  const supported = complaint.message.split('supported values:')[1]?.match(/"[^"]*"/g) ?? [];
  // An empty string is an unset field to the server, which mostly gives it a default.
  const refusesEmpty = (await dryRun(claim.objectWith(''))).some(
    (cause) => cause.field === complaint.field && cause.reason === 'FieldValueNotSupported',
  );
  const accepted = [...supported.map((quoted) => quoted.slice(1, -1)), ...(refusesEmpty ? [] : [''])];
  return { ...claim, enforced: true, accepted };
}

/** Some complaints name a field's parent, or its internal name. They are known by going away when it is put right. */
function without(causes: readonly Cause[], remaining: readonly Cause[]): Cause[] {
  return causes.filter((cause) => !remaining.some((it) => it.field === cause.field && it.reason === cause.reason));
}

function isAbout({ field = '' }: Cause, path: FieldPath): boolean {
  return isWithin(field.replaceAll(/\[\d+\]/g, ''), withoutPositions(path).join('.'));
}

function isWithin(field: string, parent: string): boolean {
  return `${field}.`.startsWith(`${parent}.`);
}

function withoutPositions(path: FieldPath): string[] {
  return path.filter((step) => typeof step === 'string');
}

function correct(schema: BundledSchema, enforced: readonly Verdict[]): void {
  const verdicts = enforced.filter((it) => it.schema === schema);
  const required = schema.required?.filter((field) => verdicts.some((it) => it.field === field));
  schema.required = required?.length ? required : undefined;
  const accepted = verdicts.flatMap((it) => it.accepted ?? []);
  schema.enum &&=
    verdicts.length > 0 ? [...new Set([...(schema.enum as string[]), ...accepted])].toSorted() : undefined;
  const children = [schema.items, schema.additionalProperties, ...Object.values(schema.properties ?? {})];
  for (const child of children) if (child) correct(child, enforced);
}

/** The outermost fields under which this kind ignores what other kinds enforce. */
function lenientFields(verdicts: readonly Verdict[]): string[] {
  const enforced = verdicts.filter((it) => it.enforced).map((it) => withoutPositions(it.path).join('.'));
  const wasKept = ({ schema, field }: Claim): unknown =>
    field === undefined ? schema.enum : schema.required?.includes(field);
  const fields = verdicts
    .filter((it) => !it.enforced && wasKept(it))
    .map(({ path }) => {
      const prefixes = withoutPositions(path).map((_, index, steps) => steps.slice(0, index + 1).join('.'));
      return prefixes.find((prefix) => !enforced.some((field) => isWithin(field, prefix))) ?? prefixes.at(-1)!;
    });
  return [...new Set(fields)].toSorted();
}
