import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { failureOf, onLambda, startContext } from "../../support/context.js";
import { useFakeS3 } from "../../support/fake-s3.js";
import { flashover } from "../../support/run-program.js";
import { canProxy } from "../../support/s3-proxy.js";

const s3 = useFakeS3();
const numbers = Array.from({ length: 300 }, (_, n) => n);
const CSV = Buffer.from(`n\n${numbers.join("\n")}\n`);

/** LocalStack enforces none of a bucket's rules, so on Lambda too, the driver and its tasks use the fake. */
async function startOnFakeS3(requesterPays: string[], options = {}) {
  const aws = { ...s3.aws, requesterPays };
  if (!onLambda) return startContext({ ...options, aws });
  const { copyFunction } = await import("../../localstack/copy-function.js");
  const functionName = await copyFunction({ environment: { AWS_ENDPOINT_URL_S3: aws.endpoint } });
  return startContext({ ...options, functionName }, { aws });
}

test.runIf(canProxy)("jobs read buckets that are not the account's own, or say why they cannot", async () => {
  const buckets = {
    far: { region: "ap-southeast-2" },
    public: { publicPrefix: "", deniedPrefix: "" },
    paid: { requesterPays: true, region: "us-west-2" },
    "fast--use1-az4--x-s3": {},
    unpaid: { requesterPays: true },
    encrypted: { deniedKey: "arn:aws:kms:us-east-1:111111111111:key/k1" },
  };
  for (const [name, rules] of Object.entries(buckets)) {
    s3.rules.set(name, rules);
    s3.put(`${name}/in/a.csv`, CSV);
  }
  const sc = await startOnFakeS3(["paid"]);

  const readable = Object.keys(buckets).slice(0, 4);
  expect(await sc.read.csv(readable.map((name) => `s3://${name}/in/a*.csv`)).count()).toBe(4 * numbers.length);
  for (const [path, cause] of [
    ["unpaid/in", "Requester Pays"],
    ["unpaid/in/a.csv", "Requester Pays"],
    ["encrypted/in", "KMS key was denied"],
  ]) {
    const error = await failureOf(sc.textFile(`s3://${path}`).count());
    expect(error).toMatchObject({ code: "ACCESS_DENIED", message: expect.stringContaining(cause) });
  }

  s3.rules.set("locked", { objectLock: true, region: "eu-west-1" });
  await sc.textFile("s3://far/in").saveAsTextFile("s3://locked/out");
  expect(await sc.textFile("s3://locked/out").count()).toBe(1 + numbers.length);
});

test.runIf(canProxy)("an object with Content-Encoding: gzip gives each row once, however it is cut", async () => {
  // Level 0 leaves lines of plain text in the middle of the file.
  const lines = numbers.map((n) => JSON.stringify({ n })).join("\n");
  for (const level of [0, 9]) {
    s3.put(`web/csv/${level}.csv`, gzipSync(CSV, { level }), { "content-encoding": "gzip" });
    s3.put(`web/json/${level}.json`, gzipSync(lines, { level }), { "content-encoding": "gzip" });
  }
  const sc = await startOnFakeS3([], { maxPartitionBytes: 700 });
  const twice = [...numbers, ...numbers].map((n) => ({ n }));
  expect(
    await sc
      .textFile("s3://web/json", 6)
      .map((line) => JSON.parse(line))
      .collect(),
  ).toEqual(twice);
  expect(await sc.read.csv("s3://web/csv").collect()).toEqual(twice);
  expect(await sc.read.json("s3://web/json").collect()).toEqual(twice);
});

test.skipIf(onLambda)(
  "the command reads a public bucket on a machine with no AWS account, and a paid one if told to",
  async () => {
    s3.rules.set("open-data", { publicPrefix: "in/" }).set("archive", { requesterPays: true });
    for (const bucket of ["open-data", "archive"]) s3.put(`${bucket}/in/a.csv`, CSV);
    const env = { ...process.env, AWS_ENDPOINT_URL: s3.aws.endpoint, AWS_ENDPOINT_URL_S3: s3.aws.endpoint };
    const noAccount = Object.fromEntries(Object.entries(env).filter(([name]) => !/^AWS_.*(KEY|REGION)/.test(name)));
    const count = (bucket, flags, env) =>
      flashover(["sql", `SELECT count(*) AS n FROM 's3://${bucket}/in/*.csv'`, "--format=json", ...flags], { env });
    expect(
      await Promise.all([count("open-data", [], noAccount), count("archive", ["--requester-pays=archive"], env)]),
    ).toMatchObject(Array(2).fill({ code: 0, stdout: `{"n":${numbers.length}}\n` }));
  },
);
