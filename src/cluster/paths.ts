import { groupOf } from '../kube/object.ts';
import { NoAnswerError } from '../util/errors.ts';
import { apiPath, type Resource } from './discovery.ts';

/** As `IsValidPathSegmentName` in Kubernetes: no object has a name that would change the meaning of a URL. */
export function isPathSegment(name: string): boolean {
  return !/^\.{0,2}$|[/%\p{Cs}]/u.test(name);
}

/** The URL path of a collection, or with `name` of one object. A kind without namespaces ignores `namespace`. */
export function pathOf(resource: Resource, namespace: string | undefined, name?: string): string {
  const scope = resource.namespaced && namespace !== undefined ? ['namespaces', namespace] : [];
  const segments = [...scope, resource.plural, ...(name === undefined ? [] : [name])];
  const illegal = segments.find((segment) => !isPathSegment(segment));
  if (illegal !== undefined) throw new NoAnswerError(`${JSON.stringify(illegal)} cannot be a name in a cluster`);
  return [apiPath(resource.apiVersion), ...segments.map(encodeURIComponent)].join('/');
}

/** The same for a message, in the words of an RBAC rule: `deployments.apps web in namespace shop`. */
export function describePath(resource: Resource, namespace: string | undefined, name?: string): string {
  const group = groupOf(resource.apiVersion);
  const scope = resource.namespaced && namespace !== undefined ? ` in namespace ${namespace}` : '';
  return `${resource.plural}${group && `.${group}`}${name === undefined ? '' : ` ${name}`}${scope}`;
}
