import { startLocalStack } from "flashover/testing";
import { afterEach, expect, test, vi } from "vitest";
import { isolatedEnvironment } from "../../infra/testing/localstack-server.js";
import { serveOnLoopback } from "../support/serve-on-loopback.js";

afterEach(() => vi.unstubAllEnvs());

test("sends no AWS request to an endpoint that is not LocalStack", async () => {
  const requests = [];
  const endpoint = await serveOnLoopback(({ url, headers }, response) => {
    requests.push([url, headers.authorization]);
    response.end("{}");
  });
  await expect(startLocalStack({ endpoint })).rejects.toThrow(`No LocalStack answers at "${endpoint}"`);
  expect(requests).toEqual([["/_localstack/health", undefined]]);
});

test("gives cdk none of the user's credentials, profiles or endpoints", () => {
  for (const name of [
    "AWS_PROFILE",
    "AWS_SESSION_TOKEN",
    "AWS_ACCESS_KEY_ID",
    "AWS_ENDPOINT_URL_STS",
    "AWS_CONFIG_FILE",
  ]) {
    vi.stubEnv(name, "the user's");
  }
  const environment = isolatedEnvironment("http://127.0.0.1:4566");
  expect(Object.values(environment)).not.toContain("the user's");
  expect(environment).toMatchObject({ AWS_ENDPOINT_URL: "http://127.0.0.1:4566", PATH: process.env.PATH });
});
