import { request, type IncomingMessage } from "node:http";
import { buffer } from "node:stream/consumers";
import { serveOnLoopback } from "../support/serve-on-loopback.js";

export interface Call {
  readonly accessKeyId: string;
  readonly operation: string;
  /** What IAM would check. */
  readonly action: string;
  readonly resource: string;
}

/** The first pattern that matches "<method> <bucket or object> <names in the query>" decides. */
const S3_OPERATIONS: readonly (readonly [RegExp, operation: string, action: string])[] = [
  [/^GET bucket .*\blist-type\b/, "ListObjectsV2", "s3:ListBucket"],
  [/^GET bucket .*\buploads\b/, "ListMultipartUploads", "s3:ListBucketMultipartUploads"],
  [/^POST bucket delete$/, "DeleteObjects", "s3:DeleteObject"],
  [/^HEAD object $/, "HeadObject", "s3:GetObject"],
  [/^GET object $/, "GetObject", "s3:GetObject"],
  [/^PUT object $/, "PutObject", "s3:PutObject"],
  [/^POST object uploads$/, "CreateMultipartUpload", "s3:PutObject"],
  [/^PUT object partNumber uploadId$/, "UploadPart", "s3:PutObject"],
  [/^POST object uploadId$/, "CompleteMultipartUpload", "s3:PutObject"],
  [/^DELETE object uploadId$/, "AbortMultipartUpload", "s3:AbortMultipartUpload"],
];

/** A way through to LocalStack, until the test ends, that notes the permissions which each request would need on AWS. */
export async function startRecordingProxy(): Promise<{ endpoint: string; calls: Call[] }> {
  const calls: Call[] = [];
  const endpoint = await serveOnLoopback(async (incoming, outgoing) => {
    const body = await buffer(incoming);
    const accessKeyId = /Credential=(\w+)/.exec(incoming.headers.authorization!)![1];
    calls.push(...permissionsFor(incoming, body).map((needed) => ({ accessKeyId, ...needed })));
    const { method, headers, url: path } = incoming;
    request(process.env.AWS_ENDPOINT_URL!, { method, headers, path, agent: false }, (reply) =>
      reply.pipe(outgoing.writeHead(reply.statusCode!, reply.headers)),
    )
      .on("error", () => outgoing.destroy())
      .end(body);
  });
  return { endpoint, calls };
}

function permissionsFor({ method, url }: IncomingMessage, body: Buffer): Omit<Call, "accessKeyId">[] {
  const { pathname, searchParams } = new URL(url!, "http://proxy");
  const invoked = /^\/[\d-]+\/functions\/([^/]+)\/invocations$/.exec(pathname)?.[1];
  if (invoked) return [{ operation: "Invoke", action: "lambda:InvokeFunction", resource: invoked }];
  const reserving = /^\/[\d-]+\/functions\/([^/]+)\/concurrency$/.exec(pathname)?.[1];
  if (reserving) {
    return [{ operation: "GetFunctionConcurrency", action: "lambda:GetFunctionConcurrency", resource: reserving }];
  }
  if (/^\/[\d-]+\/account-settings/.test(pathname)) {
    return [{ operation: "GetAccountSettings", action: "lambda:GetAccountSettings", resource: "*" }];
  }

  const [, bucket, key] = /^\/([^/]*)\/?(.*)$/.exec(decodeURIComponent(pathname))!;
  const names = [...searchParams.keys()].filter((name) => name !== "x-id").sort();
  const shape = `${method} ${key ? "object" : "bucket"} ${names.join(" ")}`;
  // No policy allows a request that is not in the table.
  const [, operation = shape, action = shape] = S3_OPERATIONS.find(([pattern]) => pattern.test(shape)) ?? [];
  const keys =
    operation === "DeleteObjects" ? [...body.toString().matchAll(/<Key>(.*?)<\/Key>/g)].map(([, each]) => each) : [key];
  return keys.map((each) => ({ operation, action, resource: `arn:aws:s3:::${bucket}${each && `/${each}`}` }));
}
