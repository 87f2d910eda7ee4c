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

const settings = createRedact({
  env: {
    BATCH_SIZE: "1000",
    MAX_TOKENS: "4096",
    DEBUG: "true",
    USE_AUTH: "false",
    SORT_KEY: "customer_id",
    STAGE: "prod",
    TABLE: "daily_orders_2024",
    PIN: "4711",
    API_KEY: "orchid",
    DB: "pg://u:x9@db",
  },
});

test.each([
  "10000",
  "1000",
  "4096",
  "[ 1000, 1000.5 ]",
  "{ ok: true, late: false }",
  "No products",
  "line 47110 of 14711",
])("leaves alone what only resembles a setting: %s", (text) => expect(settings(text)).toBe(text));

test.each([
  ["bad PIN 4711.", "bad PIN [env PIN]."],
  ["Bearerorchid", "Bearer[env API_KEY]"],
  ["as%20prod and\\nprod", "as%20[env STAGE] and\\n[env STAGE]"],
])("hides a short value: %s", (text, expected) => expect(settings(text)).toBe(expected));

test.each([
  ["Scan daily_orders_2024 > Filter", "Scan daily_orders_2024 > Filter"],
  ["Sort by customer_id", "Sort by customer_id"],
  ["Filter prod = 'in prod' AND prod > 1000", "Filter prod = 'in [env STAGE]' AND prod > 1000"],
  ["orchid at pg://u:x9@db", "[env API_KEY] at [env DB]"],
])("keeps names, but not the secrets or constants among them: %s", (text, expected) => {
  expect(settings.names(text)).toBe(expected);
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
