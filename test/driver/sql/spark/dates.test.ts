import { testSparkCases } from "../../../support/spark-cases.js";

testSparkCases("dates");
