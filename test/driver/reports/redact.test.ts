import { inspect } from "node:util";
import { expect, test } from "vitest";
import { createRedact } from "../../../driver/reports/redact.js";

const TOKEN = `eyJhbGciOi.${"secret".repeat(50)}`;
const redact = createRedact({ env: { TOKEN, API: "https://api.example.com/v1", USER: "root", ID: "root-7" } });

test.each([
  [`key ${TOKEN.slice(0, 200)}`, "key [env TOKEN]"],
  [`"t" is "${TOKEN.slice(0, 59)}..., which`, '"t" is "[env TOKEN]..., which'],
  [`"${TOKEN.slice(0, 10)}"... is not valid JSON`, '"[env TOKEN]"... is not valid JSON'],
  [`${TOKEN.slice(0, 10)}...`, "[env TOKEN].."],
  [inspect([TOKEN], { maxStringLength: 60, breakLength: Infinity }), "[ '[env TOKEN]'... 251 more characters ]"],
  ["root-7, root and root-8", "[env ID], [env USER] and [env USER]-8"],
  ["https://api.other.org and https://api.example.com/v1/x", "https://api.other.org and [env API]/x"],
])("hides a value of env, even cut short: %#", (text, expected) => {
  expect(redact(text)).toBe(expected);
});

test.each([
  ["by ASIAEXAMPLEEXAMPLE00.", "by [AWS credential]."],
  ["{ AWS_SECRET_ACCESS_KEY: 'example/example+example' }", "{ AWS_SECRET_ACCESS_KEY: '[AWS credential]' }"],
  ['{"sessionToken":"exampleexampleexample=="}', '{"sessionToken":"[AWS credential]"}'],
  ["?X-Amz-Security-Token=example%2Fexample&x=1", "?X-Amz-Security-Token=[AWS credential]&x=1"],
  ["AsiaPacificCustomers", "AsiaPacificCustomers"],
])("hides AWS credentials that it was not told of: %s", (text, expected) => {
  expect(createRedact({ env: {} })(text)).toBe(expected);
});
