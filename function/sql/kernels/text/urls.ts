// URLs as java.net.URI and URLDecoder read them, which is stricter than JavaScript's URL and changes nothing.
import { isIPv6 } from "node:net";
import { extractGroup } from "./patterns.js";

type UrlParts = Partial<Record<string, string>>;

function urlGrammar(): Record<"url" | "server" | "registry", RegExp> {
  const run = (marks: string): string => String.raw`(?:[\w\-.!~*'()$&+,;=:${marks}]|%[\da-fA-F]{2}|[^\0-\x9f\p{Z}])*`;
  const anything = run("@/?\\[\\]");
  const scheme = "[a-zA-Z][a-zA-Z\\d+.\\-]*";
  const hierarchy = `(?:\\/\\/(?!$)([^\\/?#]*)(?![^\\/?#])|(?!\\/\\/))(${run("@/")})(?:\\?(${anything}))?`;
  const label = "[a-zA-Z\\d](?:[a-zA-Z\\d\\-]*[a-zA-Z\\d])?";
  const byte = "0*(?:25[0-5]|2[0-4]\\d|1?\\d?\\d)";
  const host = `\\[[^\\]]*\\]|(?:${byte}\\.){3}${byte}|(?:(?:${label}\\.)+(?=[a-zA-Z]))?${label}\\.?`;
  return {
    url: new RegExp(
      `^(?:(${scheme}):(?![\\/#]|$)${anything}|(?:(${scheme}):(?=\\/)|(?![^\\/?#]*:))${hierarchy})(?:#(${anything}))?$`,
      "u",
    ),
    server: new RegExp(`^(?:(${run("")})@)?(${host})(?::(\\d*))?$`, "u"),
    registry: new RegExp(`^${run("@")}$`, "u"),
  };
}

let grammar: ReturnType<typeof urlGrammar> | undefined;

function isAddress(bracketed: string): boolean {
  const [, address] = /^\[([^%]*)(?:%[\w.]+)?\]$/.exec(bracketed) ?? [];
  return address !== undefined && isIPv6(address);
}

/** An authority that is no host, such as `a_b.com`, is allowed, but then the URL has no HOST or USERINFO. */
function splitUrl(url: string): UrlParts | undefined {
  grammar ??= urlGrammar();
  const match = grammar.url.exec(url);
  if (!match) return undefined;
  const [, opaqueScheme, scheme, authority, PATH, QUERY, REF] = match;
  const [, user, host, port] = (authority && grammar.server.exec(authority)) || [];
  const isServer = host !== undefined && Number(port ?? 0) < 2 ** 31 && (host[0] !== "[" || isAddress(host));
  if (authority && !isServer && !grammar.registry.test(authority)) return undefined;
  return {
    PROTOCOL: opaqueScheme ?? scheme,
    AUTHORITY: authority || undefined,
    USERINFO: isServer ? user : undefined,
    HOST: isServer ? host : undefined,
    PATH,
    QUERY,
    FILE: QUERY === undefined ? PATH : `${PATH}?${QUERY}`,
    REF,
  };
}

/** Spark reads the key as a regular expression. */
export function parseUrl(mustBeValid: boolean, url: string, part: string, key?: string): string | null {
  if (key !== undefined && part !== "QUERY") return null;
  const parts = splitUrl(url);
  if (!parts && mustBeValid) throw new Error(`'${url}' is not a valid URL. try_parse_url gives null instead.`);
  const found = parts && Object.hasOwn(parts, part) ? (parts[part] ?? null) : null;
  return found === null || key === undefined ? found : extractGroup(found, `(&|^)${key}=([^&]*)`, 2);
}

/** Gives null for a % that is not followed by a byte. Java reads that as a number, so it may have a sign. */
export function decodeUrl(text: string): string | null {
  if (/%(?![\da-f+][\da-f]|-0)/i.test(text)) return null;
  return text.replace(/\+|(?:%..)+/g, (escapes) => {
    if (escapes === "+") return " ";
    // Java replaces a whole encoded surrogate with one character, and Node each of its bytes.
    const hex = escapes.replace(/%[+-]/g, "%0").replace(/%ed%[ab][\da-f](%[89ab][\da-f])?/gi, "%ff");
    return Buffer.from(hex.replaceAll("%", ""), "hex").toString();
  });
}
