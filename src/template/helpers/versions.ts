import { compareVersions, parseVersion, type Version } from '../../kube/version.ts';
import { closedMap } from '../../schema/schema.ts';
import { errorIn } from '../error.ts';
import { SCALAR } from '../expression-schema.ts';
import type { Arguments } from './arguments.ts';
import { helper, type Helper } from './helper.ts';

export const versionHelpers: Record<string, Helper> = {
  isVersion: helper('text', (args) => parseVersion(args.text(0)) !== undefined),
  compareVersions: helper('a b', compare),
  versionAtLeast: helper('version minimum', (args) => compare(args) >= 0),
  parseVersion: helper(
    'version',
    (args) => {
      const { numbers, prerelease } = version(args, 0);
      const [major = 0, minor = 0, patch = 0] = numbers;
      return args.computed({ major, minor, patch, ...(prerelease !== undefined && { prerelease }) });
    },
    { returns: () => closedMap({ major: SCALAR, minor: SCALAR, patch: SCALAR, prerelease: SCALAR }) },
  ),
  hasApi: helper('api', (args) => {
    const api = args.text(0);
    const answer = args.host.context.cluster.hasApi(api);
    if (answer !== undefined) return answer;
    const hint = 'set apiVersions in keelson.yaml, pass --api-versions, or run keelson lock';
    throw errorIn(args.call, 'unknown-fact', `whether the cluster has ${api} is not known`, hint);
  }),
};

function version(args: Arguments, index: number): Version {
  return args.parsed(index, 'a version such as 1.2.3', parseVersion);
}

function compare(args: Arguments): number {
  return compareVersions(version(args, 0), version(args, 1));
}
