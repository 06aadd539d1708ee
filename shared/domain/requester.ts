// The value of the annotation `pgherd.io/requested-by`. Its time makes it change with every request, which is how
// the watcher tells a signed write from a later one by somebody else.

export const signature = (user: string, now: Date) => `${user} at ${now.toISOString()}`;

export const signerOf = (value: string | undefined) => value?.replace(/ at [\dT:.-]+Z$/, '').slice(0, 253);
