import type { AwsSettings } from "../object-store.js";
import type * as Sdk from "./s3-sdk.js";

export interface S3Connection {
  readonly sdk: typeof Sdk;
  readonly client: Sdk.S3Client;
}

/** Well under Lambda's 1,024 file descriptors, and well over the SDK's 50. */
const AGENT_OPTIONS = { keepAlive: true, maxSockets: 256 };

const connections = new Map<string, Promise<S3Connection>>();

/** The process's client for these settings, so that a warm container keeps its sockets. */
export function connectToS3(aws: AwsSettings = {}): Promise<S3Connection> {
  const endpoint = aws.endpoint || process.env.AWS_ENDPOINT_URL_S3 || process.env.AWS_ENDPOINT_URL || undefined;
  const key = JSON.stringify([aws, endpoint]);
  let connection = connections.get(key);
  if (!connection) connections.set(key, (connection = connect(aws, endpoint)));
  return connection;
}

async function connect({ region, credentials }: AwsSettings, endpoint: string | undefined): Promise<S3Connection> {
  const [sdk, http, https] = await Promise.all([import("./s3-sdk.js"), import("node:http"), import("node:https")]);
  const client = new sdk.S3Client({
    region,
    // The SDK writes to the object that it is given.
    credentials: credentials && { ...credentials },
    endpoint,
    forcePathStyle: Boolean(endpoint),
    // The SDK's retries draw on one budget for the whole client, and never cover a body. We do our own.
    maxAttempts: 1,
    // The signature already covers a hash of each upload.
    requestChecksumCalculation: "WHEN_REQUIRED",
    responseChecksumValidation: "WHEN_REQUIRED",
    // Otherwise each large PUT opens a new connection.
    expectContinueHeader: false,
    requestHandler: { httpAgent: new http.Agent(AGENT_OPTIONS), httpsAgent: new https.Agent(AGENT_OPTIONS) },
  });
  return { sdk, client };
}
