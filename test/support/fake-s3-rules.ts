import { createHash } from "node:crypto";
import { s3Error, type S3Answer, type S3Call } from "./fake-s3-buckets.js";

/** How a bucket differs from a private one in us-east-1. */
export interface BucketRules {
  readonly region?: string;
  /** Keys that start with this can be read and listed without a signature. */
  readonly publicPrefix?: string;
  /** Signed requests are denied for keys that start with this, as they are for a role without a grant. */
  readonly deniedPrefix?: string;
  readonly requesterPays?: boolean;
  readonly objectLock?: boolean;
  /** The ARN of a key that encrypts every object, and that the caller may not use. */
  readonly deniedKey?: string;
}

const READS = ["GetObject", "HeadObject", "ListObjectsV2"];
const denied = (message = "Access Denied") => s3Error(403, "AccessDenied", {}, message);

/** What S3 answers, in its own words, to a request that a bucket does not take. */
export function refusalOf(call: S3Call, rules: BucketRules = {}): S3Answer | undefined {
  const { operation, bucket, key, query, headers, body } = call;
  const path = key || (query.get("prefix") ?? "");
  const signedFor = /Credential=[^/]+\/\d+\/([^/]+)/.exec(headers.authorization ?? "")?.[1];

  if (rules.region && signedFor && signedFor !== rules.region) {
    const location = `https://${bucket}.s3.${rules.region}.invalid/`;
    return s3Error(301, "PermanentRedirect", { "x-amz-bucket-region": rules.region, location });
  }
  if (!signedFor) {
    if (rules.requesterPays) {
      return denied("Anonymous users cannot invoke requests against Requester Pays buckets. Please authenticate.");
    }
    const isPublic = rules.publicPrefix !== undefined && path.startsWith(rules.publicPrefix);
    return isPublic && READS.includes(operation) ? undefined : denied();
  }
  if (rules.deniedPrefix !== undefined && path.startsWith(rules.deniedPrefix)) return denied();
  const agreesToPay = /SignedHeaders=[^,]*x-amz-request-payer/.test(headers.authorization!);
  if (rules.requesterPays && !agreesToPay) return denied();
  if (rules.deniedKey && operation === "GetObject") {
    return denied(`User: tester is not authorized to perform: kms:Decrypt on resource: ${rules.deniedKey}`);
  }
  if (rules.objectLock && (operation === "PutObject" || operation === "UploadPart")) {
    const message = "Content-MD5 OR x-amz-checksum- HTTP header is required for requests with Object Lock parameters";
    if (!headers["content-md5"]) return s3Error(400, "InvalidRequest", {}, message);
    if (headers["content-md5"] !== createHash("md5").update(body).digest("base64"))
      return s3Error(400, "InvalidDigest");
  }
  if (bucket.endsWith("--x-s3") && operation !== "CreateSession") {
    if (!headers["x-amz-s3session-token"]) return denied();
    if (key === "" && /[^/]$/.test(path)) return s3Error(400, "InvalidRequest", {}, "A prefix must end in a delimiter");
  }
  return undefined;
}
