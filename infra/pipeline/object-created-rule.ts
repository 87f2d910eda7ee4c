import { Rule } from "aws-cdk-lib/aws-events";
import { CfnBucket, type IBucket } from "aws-cdk-lib/aws-s3";
import type { Construct } from "constructs";
import { checkOptions, STRING } from "../../driver/check-options.js";
import { BUCKET } from "../bucket-grants.js";

export interface ObjectCreated {
  readonly bucket: IBucket;
  /** Keep the job's own output outside it, or each run starts another. */
  readonly prefix?: string;
  /** Such as ".csv". */
  readonly suffix?: string;
}

/** An EventBridge rule for new objects. Unlike S3's direct notifications, several may watch the same keys. */
export function objectCreatedRule(scope: Construct, options: ObjectCreated): Rule {
  checkOptions("`onObjectCreated`", options, { bucket: BUCKET, prefix: STRING, suffix: STRING });
  const { bucket, prefix = "", suffix = "" } = options;
  // CDK switches the events on with a custom resource, which keeps the bucket's other notifications. LocalStack skips
  // custom resources, so a bucket of this app says the same in its own properties.
  bucket.enableEventBridgeNotification();
  const resource = bucket.node.defaultChild;
  if (resource instanceof CfnBucket) {
    resource.addPropertyOverride("NotificationConfiguration.EventBridgeConfiguration.EventBridgeEnabled", true);
  }
  // A list of a prefix and a suffix would match either one. A wildcard needs both.
  const key = [{ wildcard: `${escapeWildcard(prefix)}*${escapeWildcard(suffix)}` }];
  return new Rule(scope, "ObjectCreated", {
    eventPattern: {
      source: ["aws.s3"],
      detailType: ["Object Created"],
      detail: { bucket: { name: [bucket.bucketName] }, object: { key } },
    },
  });
}

function escapeWildcard(text: string): string {
  return text.replace(/[\\*]/g, "\\$&");
}
