import { isError } from '../findings/finding.ts';
import { readManifests } from '../kube/read.ts';
import type { FileIndex, Topic } from './definitions.ts';
import type { Revision } from './revision.ts';

/** Says which files mention a topic and do not parse. It leaves out the findings' messages, which may quote a secret. */
export function unreadable(
  topic: Topic,
  { mentions, undecodable, classify }: FileIndex,
  revision: Revision,
  matters = (_file: string): boolean => true,
): string[] {
  // To classify a file, every kustomization must be read.
  const faulty = mentions[topic]
    .filter(matters)
    .filter((file) => readManifests(revision.tree().read(file)).findings.some(isError));
  return [...faulty, ...undecodable[topic].filter(matters)].flatMap((file) => {
    const fault = classify(file)?.findings.find(isError);
    return fault ? `${file} cannot be read (${fault.rule}, line ${fault.line})` : [];
  });
}
