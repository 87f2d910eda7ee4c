import { writeFileSync } from "node:fs";
import { functionReference, REFERENCE_PAGE } from "./function-reference.js";

writeFileSync(REFERENCE_PAGE, functionReference());
