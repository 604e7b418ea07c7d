// Upstream: validateProbe, validateHandler and validateSleepAction.
import { all, atLeast, before, between, exactlyOne, forbidden, required, since } from '../checks.ts';
import type { Field } from '../field.ts';
import { validName, portName, type NameValidator } from '../names.ts';
import { fields, on, rule, type Check, type Violations, type Rule } from '../rule.ts';
import { podOf } from './parts.ts';

const HOOKS = ['exec', 'httpGet', 'tcpSocket'];
const TIMINGS = ['initialDelaySeconds', 'timeoutSeconds', 'periodSeconds', 'successThreshold', 'failureThreshold'];

const headerName: NameValidator = (text) =>
  /^[-A-Za-z0-9]+$/.test(text) ? undefined : 'must have only letters, digits and "-"';

const inPortRange = between(1, 65535);
const namesPort = validName(portName);

const numberOrName: Check = (port) =>
  /^\d+$/.test(port.text)
    ? port.problem(`port "${port.text}" is in quotes, so it is read as a name`, 'remove the quotes')
    : inPortRange(port) || namesPort(port);

export const PROBE_RULES: Rule[] = [
  rule('handler', [
    on('core.v1.TCPSocketAction', required('port')),
    on('core.v1.Probe', exactlyOne('exec', 'httpGet', 'tcpSocket', 'grpc')),
    on('core.v1.LifecycleHandler', all(before(30, exactlyOne(...HOOKS)), since(30, exactlyOne(...HOOKS, 'sleep')))),
    on('core.v1.ExecAction', required('command')),
    on('core.v1.HTTPHeader name', validName(headerName)),
  ]),
  rule('handler-port', [
    on(fields(['core.v1.HTTPGetAction', 'core.v1.TCPSocketAction', 'core.v1.GRPCAction'], 'port'), numberOrName),
  ]),
  rule('probe-timing', [
    on(fields('core.v1.Probe', TIMINGS), atLeast(0)),
    on(
      fields('core.v1.Container', ['livenessProbe.successThreshold', 'startupProbe.successThreshold']),
      (threshold) =>
        (threshold.number ?? 1) > 1 &&
        threshold.problem(`successThreshold must be 1 in a ${threshold.parent!.name}`, 'remove it'),
    ),
    on('core.v1.Probe terminationGracePeriodSeconds', atLeast(1)),
    on('core.v1.Container readinessProbe.terminationGracePeriodSeconds', forbidden('on a readinessProbe')),
  ]),
  rule('sleep-hook', [
    on(
      'core.v1.Container lifecycle',
      since(30, (lifecycle) =>
        ['postStart', 'preStop'].map((hook) => checkSleep(lifecycle.at(hook, 'sleep'), podOf(lifecycle.parent!))),
      ),
    ),
    on(
      'core.v1.LifecycleHandler sleep',
      (sleep) =>
        sleep.context.minor < 30 &&
        sleep.warning('sleep is behind a feature gate before Kubernetes 1.30', 'run sleep with exec'),
    ),
  ]),
];

function checkSleep(sleep: Field, pod: Field): Violations {
  if (!sleep.isSet) return false;
  const seconds = sleep.at('seconds');
  const time = seconds.number ?? 0;
  const least = sleep.context.minor >= 33 ? 0 : 1;
  if (time < least) return seconds.problem(`seconds must be at least ${least}, not ${time}`);
  const grace = pod.at('terminationGracePeriodSeconds').number ?? 30;
  const message = `a sleep of ${time} seconds outlasts the pod's grace period of ${grace}`;
  return time > grace && seconds.problem(message, 'shorten it, or raise terminationGracePeriodSeconds');
}
