import type { ObjectStatus, StatusResult } from '../status/status.ts';
import { skippedText } from './findings-text.ts';
import { count, type Colour, type Paint } from './style.ts';

const STATE_WIDTH = 'progressing'.length;

/** A line for each object, and then one that sums up. */
export function statusText({ objects, skipped }: StatusResult, paint: Paint): string {
  const width = objects.reduce((widest, object) => Math.max(widest, nameOf(object).length), 0);
  const lines = objects.map((object) => statusLine(object, width, paint)).join('');
  const ready = objects.filter((object) => object.ready).length;
  const summary = paint(`Status: ${ready} of ${count(objects.length, 'object')} ready.`, 'bold');
  return `${lines}${lines && '\n'}${skippedText(skipped, paint)}${summary}\n`;
}

/** For each poll of a wait, prints only what changed since the last, so that a log stays short. */
export function progressText(paint: Paint): (poll: readonly ObjectStatus[] | string) => string {
  let earlier: string[] = [];
  let failure: string | undefined;
  return (poll) => {
    if (typeof poll === 'string') {
      const isNew = poll !== failure;
      failure = poll;
      return isNew ? `${paint('retrying', 'yellow')}: ${paint(poll)}\n` : '';
    }
    const lines = poll.map((object) => statusLine(object, 0, paint));
    const changed = lines.filter((line, index) => (earlier[index] ? line !== earlier[index] : !poll[index]!.ready));
    const isQuiet = changed.length === 0 && failure === undefined;
    [earlier, failure] = [lines, undefined];
    const waiting = `waiting for ${poll.filter(({ ready }) => !ready).length} of ${count(poll.length, 'object')}`;
    return isQuiet ? '' : `${changed.join('')}${paint(waiting, 'dim')}\n`;
  };
}

function statusLine(object: ObjectStatus, width: number, paint: Paint): string {
  const [state, colour] = stateOf(object);
  return `${paint(state.padEnd(STATE_WIDTH), colour)}  ${paint(nameOf(object).padEnd(width))}  ${paint(object.reason)}\n`;
}

function stateOf({ ready, health }: ObjectStatus): [string, Colour] {
  if (ready) return ['ready', 'green'];
  if (health === null || health === 'Healthy') return ['outdated', 'yellow'];
  return [health.toLowerCase(), health === 'Progressing' || health === 'Suspended' ? 'yellow' : 'red'];
}

function nameOf({ kind, namespace, name }: ObjectStatus): string {
  return `${kind} ${namespace ? `${namespace}/` : ''}${name}`;
}
