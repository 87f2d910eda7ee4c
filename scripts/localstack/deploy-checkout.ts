import { GetFunctionConfigurationCommand, LambdaClient, ResourceNotFoundException } from "@aws-sdk/client-lambda";
import { CreateBucketCommand, S3Client } from "@aws-sdk/client-s3";
import { executorDescription } from "../../infra/packaging/stage-executor.js";
import { deployExecutor } from "../../infra/testing/deploy-executor.js";
import { awsVariables, clientConfigOf, verifiedEndpoint } from "../../infra/testing/localstack-server.js";

const FUNCTION_NAME = "flashover";
const BUCKET = "flashover-test";

/** Deploys the build in dist/, unless LocalStack already runs it, and returns the variables that point jobs at it. */
export async function deployCheckout(url: string): Promise<Record<string, string>> {
  const endpoint = await verifiedEndpoint(url);
  if ((await deployedDescription(endpoint)) !== executorDescription()) {
    await deployExecutor(endpoint, { functionName: FUNCTION_NAME, writeBuckets: [BUCKET] });
  }
  // The executor may have come from `npx cdk deploy`, which knows nothing of this bucket.
  await new S3Client(clientConfigOf(endpoint)).send(new CreateBucketCommand({ Bucket: BUCKET }));
  return {
    ...awsVariables(endpoint),
    FLASHOVER_FUNCTION: FUNCTION_NAME,
    FLASHOVER_TEST_BUCKET: BUCKET,
    FLASHOVER_LOCALSTACK: endpoint,
  };
}

async function deployedDescription(endpoint: string): Promise<string | undefined> {
  const command = new GetFunctionConfigurationCommand({ FunctionName: FUNCTION_NAME });
  try {
    return (await new LambdaClient(clientConfigOf(endpoint)).send(command)).Description;
  } catch (error) {
    if (error instanceof ResourceNotFoundException) return undefined;
    throw error;
  }
}
