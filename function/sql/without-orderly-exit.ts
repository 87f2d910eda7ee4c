import { writeSync } from "node:fs";
import { inspect } from "node:util";

const STDERR = 2;

/**
 * Runs queries so that an exit meanwhile, as by `process.exit` in a udf or an uncaught error, ends the process at once.
 * Node's own exit waits for the thread that runs a query, and if that is waiting for a udf's result, it waits for ever.
 */
export async function withoutOrderlyExit<T>(queries: () => Promise<T>): Promise<T> {
  process.on("uncaughtExceptionMonitor", printError).on("exit", endBySignal);
  try {
    return await queries();
  } finally {
    process.off("uncaughtExceptionMonitor", printError).off("exit", endBySignal);
  }
}

/** Node prints it only after the `exit` event. */
function printError(error: unknown): void {
  writeSync(STDERR, `${inspect(error)}\n`);
}

/** Not SIGKILL, which on Lambda means that memory ran out. */
function endBySignal(code: number): void {
  writeSync(STDERR, `It was exiting with code ${code} in the middle of a query.\n`);
  process.removeAllListeners("SIGTERM").kill(process.pid, "SIGTERM");
}
