/** Environment variables. Whoever may touch the process reads them, and passes them down. */
export type Variables = Readonly<Record<string, string | undefined>>;
