import type { KeyObject, X509Certificate } from 'node:crypto';
import { chainVerifies, hasWeakSignature } from '../../kube/certificates.ts';
import type { Arguments } from './arguments.ts';
import { helper, Lazy, type Helper } from './helper.ts';

const pem = new Lazy(() => import('../../kube/pem.ts'));
const needs = { needs: pem };

export const certificateHelpers: Record<string, Helper> = {
  isCertificate: helper(
    'text',
    (args) => pem.module.parseCertificates(withCost(args, args.text(0))) !== undefined,
    needs,
  ),
  isPrivateKey: helper('text', (args) => pem.module.parsePrivateKey(withCost(args, args.text(0))) !== undefined, needs),
  keyType: helper('key', (args) => privateKey(args, 0).asymmetricKeyType, needs),
  keyMatches: helper(
    'certificate key',
    (args) => certificates(args, 0)[0]!.checkPrivateKey(privateKey(args, 1)),
    needs,
  ),
  chainVerifies: helper('certificate ca', verify, needs),
  hasWeakSignature: helper('certificates', (args) => certificates(args, 0).some(hasWeakSignature), needs),
};

function verify(args: Arguments): boolean {
  const [chain, roots] = [certificates(args, 0), certificates(args, 1)];
  // At worst, each certificate of the chain is tried against every other.
  args.host.budget.spend('steps', chain.length * (chain.length + roots.length) * 1000, args.call);
  return chainVerifies(chain, roots);
}

function certificates(args: Arguments, index: number): X509Certificate[] {
  return args.parsed(index, 'PEM certificates', (text) => pem.module.parseCertificates(withCost(args, text)));
}

function privateKey(args: Arguments, index: number): KeyObject {
  return args.parsed(index, 'an unencrypted PEM key', (text) => pem.module.parsePrivateKey(withCost(args, text)));
}

/** OpenSSL takes far longer over a character than other helpers do. */
function withCost(args: Arguments, text: string): string {
  args.host.budget.spend('steps', text.length * 4, args.call);
  return text;
}
