import { describe } from "vitest";
import { testSparkCases } from "../../../support/spark-cases.js";

describe("in one task", () => testSparkCases("queries"));

describe("in many", () =>
  testSparkCases("queries", { shufflePartitions: 3, broadcastThresholdBytes: 0, adaptive: false }, 3));
