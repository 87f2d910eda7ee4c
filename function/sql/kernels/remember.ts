const MAX_REMEMBERED = 256;

/** Compiles each pattern or format once, although a kernel is given it again for every row. */
export function remember<T>(compile: (text: string) => T): (text: string) => T {
  const known = new Map<string, T>();
  let last: { readonly text: string; readonly compiled: T } | undefined;
  return (text) => {
    if (last?.text === text) return last.compiled;
    if (known.size >= MAX_REMEMBERED) known.clear();
    if (!known.has(text)) known.set(text, compile(text));
    last = { text, compiled: known.get(text)! };
    return last.compiled;
  };
}
