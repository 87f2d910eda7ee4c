import { request as forward } from "node:http";
import { buffer } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { onLambda, startContext } from "./context.js";
import { FakeS3 } from "./fake-s3.js";
import { serveOnLoopback } from "./serve-on-loopback.js";

export type ProxyFault = "slowDown" | "reset" | "cutShort" | "stall" | "corrupt";

export interface ProxiedCall {
  readonly method: string;
  readonly path: string;
  readonly range?: string;
}

const SLOW_DOWN = "<Error><Code>SlowDown</Code><Message>Please reduce your request rate.</Message></Error>";

/** Whether tasks can reach a server that a test opens on loopback. */
export const canProxy = !onLambda || (await import("../localstack/copy-function.js")).functionsShareLoopback;

async function startProxy(upstream: string) {
  const proxy = {
    url: "",
    calls: [] as ProxiedCall[],
    faultFor: (_call: ProxiedCall): ProxyFault | undefined => void _call,
  };
  proxy.url = await serveOnLoopback((request, response) => {
    const call = { method: request.method!, path: request.url!, range: request.headers.range };
    proxy.calls.push(call);
    const fault = proxy.faultFor(call);
    if (fault === "reset") return void response.destroy();
    if (fault === "slowDown") return void request.resume().on("end", () => response.writeHead(503).end(SLOW_DOWN));
    const sent = forward(
      `${upstream}${request.url}`,
      { method: request.method, headers: request.headers },
      async (answer) => {
        const body = await buffer(answer).catch(() => void response.destroy());
        if (!body) return;
        response.writeHead(answer.statusCode!, answer.headers);
        if (fault === "corrupt") body[body.length >> 1] ^= 0x40;
        if (fault !== "cutShort" && fault !== "stall") return void response.end(body);
        response.write(body.subarray(0, body.length >> 1), () => fault === "cutShort" && response.destroy());
      },
    );
    request.pipe(sent.on("error", () => response.destroy()));
  });
  return proxy;
}

/**
 * A context with fresh containers, whose driver and tasks reach S3 only through a proxy that counts their requests and
 * can spoil them. Behind it is LocalStack, or for local workers a fake S3 that also holds their scratch data.
 */
export async function startContextBehindProxy(options = {}, overrides = {}) {
  if (onLambda) {
    const proxy = await startProxy(process.env.AWS_ENDPOINT_URL!);
    const { copyFunction } = await import("../localstack/copy-function.js");
    const functionName = await copyFunction({ environment: { AWS_ENDPOINT_URL_S3: proxy.url } });
    const sc = await startContext({ ...options, functionName }, { ...overrides, aws: { endpoint: proxy.url } });
    return { sc, proxy, bucket: `s3://${process.env.FLASHOVER_TEST_BUCKET}` };
  }
  const s3 = await new FakeS3().start();
  onTestFinished(() => s3.stop());
  const proxy = await startProxy(s3.aws.endpoint);
  const executor = {
    root: "s3://scratch",
    memoryBytes: 2 ** 30,
    tempBytes: 2 ** 30,
    cpus: 1,
    timeoutMs: 900_000,
    platform: process.platform,
    architecture: process.arch,
  };
  const sc = await startContext({ ...options, aws: { ...s3.aws, endpoint: proxy.url } }, { ...overrides, executor });
  return { sc, proxy, bucket: "s3://data" };
}
