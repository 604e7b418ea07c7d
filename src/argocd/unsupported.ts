/** Something that Argo CD can render and keelson cannot. It is listed with this reason, and fails nothing. */
export class Unsupported extends Error {
  override readonly name = 'Unsupported';
}
