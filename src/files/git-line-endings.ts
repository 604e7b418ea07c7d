import { gitList } from './git.ts';

/**
 * Gives a file of the working tree the line endings that a commit would, since those are what Argo CD reads.
 * git is asked only once a file turns out to hold a CRLF.
 */
export function lineEndingsOf(folder: string): (path: string, content: Uint8Array) => Uint8Array {
  let converted: Set<string> | undefined;
  return (path, content) => {
    const bytes = Buffer.from(content.buffer, content.byteOffset, content.byteLength);
    if (!bytes.includes('\r\n') || !(converted ??= convertedFiles(folder)).has(path)) return content;
    return Buffer.from(bytes.toString('latin1').replaceAll('\r\n', '\n'), 'latin1');
  };
}

function convertedFiles(folder: string): Set<string> {
  const [setting] = gitList(folder, ['config', '-z', '--type=bool-or-str', '--default=false', 'core.autocrlf']);
  const lines = gitList(folder, ['ls-files', '--eol', '--cached', '--others', '--exclude-standard', '-z']);
  return new Set(
    lines.flatMap((line) => {
      const [, inIndex = '', onDisk, attribute = '', path = ''] =
        /^i\/(\S*) +w\/(\S*) +attr\/(.*?) *\t(.*)$/s.exec(line) ?? [];
      const isAutomatic = attribute.startsWith('text=auto') || (attribute === '' && setting !== 'false');
      // Left to itself, git spares binary files, and those that were committed with CRLF.
      const isConverted = isAutomatic
        ? onDisk !== '-text' && !['crlf', 'mixed'].includes(inIndex)
        : attribute.startsWith('text');
      return isConverted ? [path] : [];
    }),
  );
}
