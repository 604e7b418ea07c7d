import { createPrivateKey, X509Certificate, type KeyObject } from 'node:crypto';

export interface PemBlock {
  /** `CERTIFICATE`, `EC PRIVATE KEY`. */
  readonly label: string;
  readonly text: string;
}

/** The blocks of a PEM file. Text between them is ignored, as Go does; undefined if a block is broken. */
export function parsePem(text: string): PemBlock[] | undefined {
  const blocks = Array.from(
    text.matchAll(/^-----BEGIN ([A-Z\d ]+)-----[A-Za-z\d+/=\s]+-----END \1-----[ \t]*$/gm),
    (match) => ({ label: match[1]!, text: match[0] }),
  );
  const boundaries = text.match(/-----(?:BEGIN|END) /g)?.length ?? 0;
  return boundaries === 2 * blocks.length ? blocks : undefined;
}

/** The certificates of a bundle. Undefined unless there is one, each parses, and no block is anything else. */
export function parseCertificates(text: string): X509Certificate[] | undefined {
  const blocks = parsePem(text);
  if (!blocks?.length || blocks.some((block) => block.label !== 'CERTIFICATE')) return undefined;
  try {
    return blocks.map((block) => new X509Certificate(block.text));
  } catch {
    return undefined;
  }
}

/** Undefined unless the text holds one private key, which needs no passphrase. */
export function parsePrivateKey(text: string): KeyObject | undefined {
  const keys = parsePem(text)?.filter((block) => block.label.endsWith('PRIVATE KEY'));
  if (keys?.length !== 1) return undefined;
  try {
    // Without a passphrase, OpenSSL might ask the terminal for one.
    return createPrivateKey({ key: keys[0]!.text, passphrase: '' });
  } catch {
    return undefined;
  }
}
