import { describeLiveReference, type LiveUse } from '../app/live-reference.ts';
import { warningAt, type Finding } from '../findings/finding.ts';
import { certificatesIn } from '../kube/certificate-summary.ts';
import type { Json } from '../util/json.ts';
import { locationOf } from '../yaml/sourced.ts';

const NOTICE_MS = 30 * 24 * 60 * 60 * 1000;

export function expiryWarnings(value: Json, { reference, at }: LiveUse, now: Date): Finding[] {
  return certificatesIn(value).flatMap(({ subject, expires }) => {
    const left = Date.parse(expires) - now.getTime();
    if (left > NOTICE_MS) return [];
    const when = `${left < 0 ? 'expired' : 'expires'} on ${expires.slice(0, 10)}`;
    const message = `the certificate ${subject} in ${describeLiveReference(reference)} ${when}`;
    return warningAt(locationOf(at), 'certificate-expiry', message, 'renew it in the cluster, then run keelson lock');
  });
}
