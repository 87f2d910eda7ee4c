import { expect, onTestFinished, test, vi } from "vitest";
import { failureOf, newLocalFolder, startContext } from "../../support/context.js";
import { outputOf } from "../../support/run-program.js";
import { startStubLambda } from "../../support/stub-lambda.js";

const thrown = (status, name) => ({ status, headers: { "x-amzn-errortype": name }, body: { message: "said AWS" } });
const functionError = (errorType, errorMessage = "said Lambda") => ({
  headers: { "x-amz-function-error": "Unhandled" },
  body: { errorType, errorMessage },
});

async function startStub() {
  const stub = await startStubLambda(newLocalFolder());
  onTestFinished(stub.stop);
  return stub;
}

/** Runs one task whose first `times` invocations get this answer. */
async function runWith(answer, times, overrides = {}) {
  const stub = await startStub();
  let calls = 0;
  stub.onTask = () => (calls++ < times ? answer : undefined);
  const sc = await startContext({ ...stub.options, maxAttempts: 2 }, overrides);
  const error = await sc
    .range(0, 1)
    .collect()
    .then(
      () => undefined,
      (failure) => failure,
    );
  return { error, calls, attempts: sc.jobs()[0].stages[0].tasks[0]?.attempts };
}

test.each([
  thrown(429, "TooManyRequestsException"),
  thrown(409, "ResourceConflictException"),
  thrown(502, "ResourceNotReadyException"),
  thrown(409, "CodeArtifactUserPendingException"),
  thrown(502, "ENINotReadyException"),
])("$headers waits, and spends no attempt", async (answer) => {
  expect(await runWith(answer, 2)).toEqual({ error: undefined, calls: 3, attempts: 1 });
});

test("throttling has a deadline of its own", async () => {
  const { error } = await runWith(thrown(429, "TooManyRequestsException"), Infinity, { throttleTimeoutMs: 100 });
  expect(error).toMatchObject({ code: "THROTTLED", message: expect.stringContaining("reserved concurrency") });
});

test.each([
  [functionError("Runtime.ExitError", "exit status 1"), "TASK_FAILED", /exit status 1/],
  [functionError("Runtime.ExitError", "Runtime exited with error: signal: killed"), "OUT_OF_MEMORY", /memorySize/],
  [functionError("Runtime.OutOfMemory"), "OUT_OF_MEMORY", /memorySize/],
  [functionError("Sandbox.Timedout"), "TIMED_OUT", /`timeout`/],
])("%j is retried by the scheduler alone", async (answer, code, message) => {
  expect(await runWith(answer, 1)).toEqual({ error: undefined, calls: 2, attempts: 2 });
  expect(await runWith(answer, Infinity)).toMatchObject({
    calls: 2,
    error: { code, message: expect.stringMatching(message) },
  });
});

test.each([
  [thrown(500, "ServiceException"), /said AWS/],
  ["reset", /call to "stub" failed/],
])("%j is an outage, which the scheduler alone waits out", async (answer, message) => {
  expect(await runWith(answer, 2)).toEqual({ error: undefined, calls: 3, attempts: 3 });
  expect(await runWith(answer, Infinity, { maxAttempts: 1 })).toMatchObject({
    calls: 1,
    error: { code: "TASK_FAILED", message: expect.stringMatching(message) },
  });
});

test("an invocation that never answers meets its deadline", async () => {
  expect(await runWith(new Promise(() => undefined), 1, { attemptTimeoutMs: 1000 })).toEqual({
    error: undefined,
    calls: 2,
    attempts: 2,
  });
});

test.each([
  [thrown(400, "InvalidRequestContentException"), "SETUP_FAILED", /Check its settings/],
  [thrown(403, "AccessDeniedException"), "ACCESS_DENIED", /grantRunJobs/],
  [thrown(403, "ExpiredTokenException"), "SETUP_FAILED", /Refresh them/],
  [thrown(404, "ResourceNotFoundException"), "SETUP_FAILED", /no function "stub".*deploy/],
  [thrown(413, "RequestTooLargeException"), "SETUP_FAILED", /RequestTooLarge/],
  [thrown(502, "KMSAccessDeniedException"), "SETUP_FAILED", /KMS/],
  [thrown(502, "InvalidZipFileException"), "SETUP_FAILED", /redeploy/],
  [thrown(502, "InvalidSubnetIDException"), "SETUP_FAILED", /Subnet/],
  [functionError("Function.ResponseSizeTooLarge"), "RESULT_TOO_LARGE", /too large/],
  [{ body: { version: "0ld" } }, "VERSION_MISMATCH", /version 0ld.*Redeploy/],
  [{ body: null }, "VERSION_MISMATCH", /did not answer as a Flashover executor/],
])("%j fails at once, in a job and when connecting", async (answer, code, message) => {
  const error = { code, message: expect.stringMatching(message) };
  expect(await runWith(answer, Infinity)).toMatchObject({ calls: 1, error });
  const stub = Object.assign(await startStub(), { onHello: () => answer });
  expect(await failureOf(startContext(stub.options))).toMatchObject(error);
});

test.each([
  [
    "a pending function, and takes half of the account's quota",
    [thrown(409, "ResourceConflictException")],
    undefined,
    5,
  ],
  ["an outage to end, and takes the function's reservation", Array(4).fill(thrown(500, "ServiceException")), 12, 12],
])("connecting waits for %s", async (_, hellos, reserved, expected) => {
  const stub = Object.assign(await startStub(), { reserved });
  let [open, most] = [0, 0];
  stub.onHello = () => hellos.shift();
  stub.onTask = async () => {
    most = Math.max(most, ++open);
    await vi.waitFor(() => expect(most).toBeGreaterThanOrEqual(expected), 20_000);
    open--;
  };
  await (await startContext({ ...stub.options, concurrency: undefined })).range(0, 30, 30).collect();
  expect(most).toBe(expected);
});

test.each([
  [["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"], /No AWS credentials were found/],
  [["AWS_REGION", "AWS_DEFAULT_REGION"], /No AWS region is set/],
])("without %j, the error says what to set", async (names, message) => {
  const { options } = await startStub();
  for (const name of names) vi.stubEnv(name, undefined);
  for (const name of ["AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE"]) vi.stubEnv(name, `${newLocalFolder()}/none`);
  const error = await failureOf(startContext({ ...options, aws: { endpoint: options.aws.endpoint } })).finally(() =>
    vi.unstubAllEnvs(),
  );
  expect(error).toMatchObject({ code: "SETUP_FAILED", message: expect.stringMatching(message) });
});

test("maxCostUsd ends the job, and every later one", async () => {
  const stub = await startStub();
  let calls = 0;
  stub.onTask = () => void calls++;
  const sc = await startContext({ ...stub.options, maxCostUsd: 0.00001 });
  expect((await failureOf(sc.range(0, 1000, 1000).collect())).code).toBe("COST_LIMIT_EXCEEDED");
  expect((await failureOf(sc.range(0, 1).collect())).code).toBe("COST_LIMIT_EXCEEDED");
  expect(calls).toBeLessThan(60);
});

test("the driver holds 1,000 invocations open at once", async () => {
  const stub = await startStub();
  const waiting = [];
  stub.onTask = () => new Promise((answer) => waiting.push(answer) === 1000 && waiting.forEach((each) => each()));
  const sc = await startContext({ ...stub.options, concurrency: 1000, maxAttempts: 1 });
  await sc.range(0, 1000, 1000).collect();
  expect(waiting).toHaveLength(1000);
});

test.runIf(process.platform === "linux")("a driver opens no more invocations than it has descriptors for", async () => {
  const stub = await startStub();
  const waiting = [];
  let most = 0;
  stub.onTask = () =>
    new Promise((answer) => {
      most = Math.max(most, waiting.push(answer));
      if (waiting.length === 64) setTimeout(() => waiting.splice(0).forEach((each) => each()), 100);
    });
  const options = { ...stub.options, concurrency: 2000, maxAttempts: 1, history: false };
  const program = `import { createContext } from "flashover";
    const sc = await createContext(${JSON.stringify(options)});
    await sc.range(0, 320, 320).collect().finally(() => sc.stop());`;
  await outputOf("sh", ["-c", 'ulimit -n 256 && exec "$0" --input-type=module -e "$1"', process.execPath, program]);
  expect(most).toBe(64);
});
