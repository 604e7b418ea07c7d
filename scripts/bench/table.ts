import { availableParallelism, cpus, totalmem } from 'node:os';
import type { Figure } from './bench.ts';

export const HEADER = `| work | keelson | against | | ratio | target |
| --- | ---: | --- | ---: | ---: | --- |`;

export function tableLine({ work, amount, against, reference, unit, target }: Figure): string {
  const ratio = amount / reference;
  const verdict = target === undefined ? '' : `${target}, ${ratio <= target ? 'met' : '**missed**'}`;
  const cells = [work, withUnit(amount, unit), against, withUnit(reference, unit), ratio.toPrecision(3), verdict];
  return `| ${cells.join(' | ')} |`;
}

function withUnit(amount: number, unit: string): string {
  return `${amount.toLocaleString('en-US', { maximumFractionDigits: amount < 10 ? 2 : 0 })} ${unit}`;
}

export function hardware(): string {
  const cores = `${availableParallelism()} cores of ${cpus()[0]?.model ?? 'an unknown processor'}`;
  return `${cores}, ${Math.round(totalmem() / 2 ** 30)} GiB, ${process.platform} ${process.arch}, Node ${process.version}`;
}
