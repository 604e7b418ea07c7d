import { isError } from '../findings/finding.ts';
import { certificateLine, type CertificateSummary } from '../kube/certificate-summary.ts';
import type { LockChange } from '../lock/changes.ts';
import type { LockResult } from '../lock/lock.ts';
import type { Json } from '../util/json.ts';
import { stringifyJson } from '../yaml/json-text.ts';
import { count, type Paint } from './style.ts';

const LONGEST_VALUE = 200;

/** What `lock` changed, or what it would change if it only `checked`. */
export function lockReport({ files, findings }: LockResult, checked: boolean, paint: Paint): string {
  const stale = files.filter((file) => file.stale);
  const blocks = stale.flatMap(({ file, changes }) => [
    paint(checked ? `${file} is stale` : `wrote ${file}`, 'bold'),
    ...changes.flatMap((change) => changeLines(change, paint)),
    '',
  ]);
  const counts = `${count(stale.length, 'file')} ${checked ? 'stale' : 'written'}, ${files.length - stale.length} up to date`;
  const canWrite = stale.length > 0 && !findings.some(isError);
  const advice = checked && canWrite ? ' Run the command without --check, and commit the result.' : '';
  return `${[...blocks, paint(`Lock: ${counts}.`, 'bold') + advice].join('\n')}\n`;
}

function changeLines({ environment, fact, from, to, certificates }: LockChange, paint: Paint): string[] {
  return [
    `  ${paint(`${environment}: ${fact}`)}`,
    ...valueLines(from, certificates?.from).map((line) => `    ${paint(`- ${line}`, 'red')}`),
    ...valueLines(to, certificates?.to).map((line) => `    ${paint(`+ ${line}`, 'green')}`),
  ];
}

function valueLines(value: Json, certificates: readonly CertificateSummary[] = []): string[] {
  if (value === null) return [];
  if (certificates.length > 0) return certificates.map(certificateLine);
  const text = typeof value === 'string' && value !== '' ? value : stringifyJson(value);
  return [text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE)}…` : text];
}
