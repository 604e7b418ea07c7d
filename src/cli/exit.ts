export const Exit = {
  ok: 0,
  /** Invalid input, differences, a stale lock, objects that are not ready. */
  no: 1,
  noAnswer: 2,
  /** The server would reject the sync, or it carries a blocking risk. */
  blocked: 3,
} as const;

export type Exit = (typeof Exit)[keyof typeof Exit];
