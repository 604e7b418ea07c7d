/** Environment variables. The entry points read `process.env` and pass it down. */
export type Variables = Readonly<Record<string, string | undefined>>;
