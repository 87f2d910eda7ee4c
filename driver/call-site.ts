import { isAbsolute, join, relative, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { PACKAGE_ROOT } from "./package-root.js";

const OWN_FOLDERS = ["driver", "function", "dist"].map((folder) => join(PACKAGE_ROOT, folder) + sep);
/** Enough to get past a method that calls another, with a guard around each. */
const MAX_FRAMES = 14;
const FRAME = /^\s+at (?:async )?(?:.*? \()?(.+?):(\d+):\d+\)?$/;

/** The nearest caller outside Flashover, such as "jobs/report.ts:41". */
export function callSite(): string {
  for (const frame of stackAbove(callSite, MAX_FRAMES).split("\n")) {
    const [, source, line] = FRAME.exec(frame) ?? [];
    if (!source || source.startsWith("node:")) continue;
    const path = source.startsWith("file:") ? fileURLToPath(source) : source;
    if (OWN_FOLDERS.some((folder) => path.startsWith(folder))) continue;
    return `${isAbsolute(path) ? relative(process.cwd(), path) : path}:${line}`;
  }
  return "unknown";
}

/** The text of the stack from the caller of a running function upwards, whatever limit the program has set. */
export function stackAbove(called: (...args: never[]) => unknown, maxFrames: number): string {
  const { stackTraceLimit } = Error;
  const trace = { stack: "" };
  Error.stackTraceLimit = maxFrames;
  Error.captureStackTrace(trace, called);
  Error.stackTraceLimit = stackTraceLimit;
  return trace.stack;
}
