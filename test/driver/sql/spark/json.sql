CREATE OR REPLACE TEMP VIEW documents AS VALUES
  (1, '{"a":1.10,"b":"x"}'), (2, '{"a":1e2} and more'), (3, '{"a":null,"a":2,"a":3}'), (4, "{'a':'x\\'y'}"), (5, '{"a":NaN}'),
  (6, '{"a":-0}'), (7, r'{"a":[-0.0,1e999,1e-4,123456789012345678901,"\u001f\u00e9\/\n", "😀"]}'), (8, '{"a":1,'), (9, 'null'),
  (10, '"s"'), (11, ' { "a" : { "b" : [ ] , "c" : { } } } '), (12, r'{"a":"\ud800"}'), (13, '{"a":"tab\there"}'), (14, '{"a":[1,]}'),
  (15, '{"a":01}'), (16, ''), (17, NULL), (18, '[{"a":1},{"a":"z"},3]'), (19, r'{"\u0061":true,"b":false}'), (20, r'{"a":"\x"}'),
  (21, '12 13'), (22, '12,'), (23, '{"a":truer}'), (24, '{"a":1 /* c */}'), (25, '{a:1}'), (26, '[]'), (27, '{}')
  AS documents(id, j)

CREATE OR REPLACE TEMP VIEW records AS VALUES
  (1, '{"a":"1","s":1.10}'), (2, '{"b":[1,"x"],"a":1}'), (3, '{"c":{"x":"q","y":1},"a":1}'), (4, '{"m":{"k":"q","l":1},"a":1}'),
  (5, '{"r":[{"x":"q"},{"x":2},null],"a":1}'), (6, '{"a":1,"s":{"k" : [1.10, "😀"]}}'), (7, '{"a":1,"s":"x",'), (8, '[{"a":1}]'),
  (9, 'null'), (10, ' '), (11, '{"a":"","s":""}'), (12, '{"a":1,"a":"x"}'), (13, '{"A":1}'), (14, '{"a":1.0,"s":true}'),
  (15, '{"a":3000000000,"s":"k\\u0000\\"l"}'), (16, '{"b":[1,null,-2147483648],"m":{"":null,"k":2},"c":null,"z":[{}]}'), (17, NULL),
  (18, '{"a":[1,{"a":5}],"s":"k"}'), (19, '{"b":[],"m":{},"c":{},"r":{"x":1}}')
  AS records(id, j)

CREATE OR REPLACE TEMP VIEW lines AS VALUES
  (1, ''), (2, ' 1, x , 1 '), (3, '1,"",'), (4, '1,"a"b,2'), (5, r'1,"a\"b",2'), (6, '1,"a""b",2'), (7, '1,a"b,2'), (8, '1,"a,2'),
  (9, '1,x,2,3'), (10, '+1,x'), (11, '#1,x,1'), (12, '1,x\n2,y'), (13, '007,"x" ,1d'), (14, '1, "x",Inf'), (15, r'1,"a\\b\c",inf'),
  (16, NULL), (17, '"1","a,b",".5e1"'), (18, ',,'), (19, 'NA,NA,NaN'), (20, '-2147483649,é😀,-0.0'), (21, '1,"')
  AS lines(id, line)

CREATE OR REPLACE TEMP VIEW variants AS SELECT id, parse_json(j) AS v FROM VALUES
  (1, '1.75'), (2, 'true'), (3, '" 12 "'), (4, '"1.5"'), (5, '"yes"'), (6, '1e10'), (7, '"2020-01-02"'), (8, '[1,"x",null]'),
  (9, '{"b":1,"a":"x"}'), (10, 'null'), (11, NULL), (12, '-0.50'), (13, '9223372036854775807'), (14, '100.0'), (15, '[]'),
  (16, '{"é":{"k":[1.5,2]},"a":12345678901234567890,"B":1e-7}')
  AS t(id, j)

CREATE OR REPLACE TEMP VIEW typed AS VALUES
  (1, 'a"b\\c\n\u001fé😀', 1.5D, 0.00000012BD, DATE '2020-01-02', TIMESTAMP '2020-07-02 03:04:05.123456Z', TIMESTAMP_NTZ '2020-01-02 03:04:05', X'01FF', array(1, NULL), map('k', 1.0F)),
  (2, ' x, ', DOUBLE('NaN'), 0BD, DATE '1969-12-31', TIMESTAMP '1969-12-31 23:59:58.5Z', TIMESTAMP_NTZ '1999-12-31 23:59:59.999', X'', array(), map('k', NULL)),
  (3, '', -1E10, -12.5BD, NULL, NULL, NULL, NULL, array(NULL, 2), map()),
  (4, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL)
  AS typed(id, s, x, n, d, t, c, b, a, m)

SELECT id, get_json_object(j, '$.a'), get_json_object(j, '$'), get_json_object(j, '$[*].a'), get_json_object(j, '$.a.b') FROM documents
--> int, string, string, string, string
--> ["1", "1.1", "{\"a\":1.1,\"b\":\"x\"}", null, null]
--> ["10", null, "s", null, null]
--> ["11", "{\"b\":[],\"c\":{}}", "{\"a\":{\"b\":[],\"c\":{}}}", null, "[]"]
--> ["12", null, "{\"a\":\"\\uD800\"}", null, null]
--> ["13", "tab\there", "{\"a\":\"tab\\there\"}", null, null]
--> ["14", null, null, null, null]
--> ["15", null, null, null, null]
--> ["16", null, null, null, null]
--> ["17", null, null, null, null]
--> ["18", null, "[{\"a\":1},{\"a\":\"z\"},3]", "[1,\"z\"]", null]
--> ["19", "true", "{\"a\":true,\"b\":false}", null, null]
--> ["2", "100.0", "{\"a\":100.0}", null, null]
--> ["20", null, null, null, null]
--> ["21", null, "12", null, null]
--> ["22", null, null, null, null]
--> ["23", null, null, null, null]
--> ["24", null, null, null, null]
--> ["25", null, null, null, null]
--> ["26", null, "[]", null, null]
--> ["27", null, "{}", null, null]
--> ["3", "2", "{\"a\":null,\"a\":2,\"a\":3}", null, null]
--> ["4", "x'y", "{\"a\":\"x'y\"}", null, null]
--> ["5", null, null, null, null]
--> ["6", "0", "{\"a\":0}", null, null]
--> ["7", "[-0.0,\"Infinity\",1.0E-4,123456789012345678901,\"\\u001Fé/\\n\",\"\\uD83D\\uDE00\"]", "{\"a\":[-0.0,\"Infinity\",1.0E-4,123456789012345678901,\"\\u001Fé/\\n\",\"\\uD83D\\uDE00\"]}", null, null]
--> ["8", null, null, null, null]
--> ["9", null, "null", null, null]

SELECT p, get_json_object('{"a":[null,{"b":"😀"},[2,[3]],{"b":[4,5]}],"c d":1,"":2,"*":3,"e":[["x"]],"f?":[]}', p) FROM VALUES
  ('$.a[0]'), ('$.a[*]'), ('$.a[*].b'), ('$.a[*][*]'), ('$.*'), ('$..b'), ('$.a.b'), ('$.c d'), ("$['c d']"), ('$["a"]'), ('$.a[ 1]'),
  (' $.a[1]'), ('$.a[1] '), ('$. a[1]'), ('$.a[-1]'), ("$['*']"), ('$.a[2][*]'), ('$.a[1] .b'), ('$.a[*].b[*]'), ('$.a[9]'), ('$.e[*]'),
  ('$.e[0][*]'), ('$.e[*][0]'), ("$['f?'][*]"), ('$.a[1].b'), ('$.'), ('a'), (''), (NULL) AS t(p)
--> string, string
--> [" $.a[1]", null]
--> ["", null]
--> ["$. a[1]", "{\"b\":\"\\uD83D\\uDE00\"}"]
--> ["$.", null]
--> ["$.*", null]
--> ["$..b", null]
--> ["$.a.b", null]
--> ["$.a[ 1]", "{\"b\":\"\\uD83D\\uDE00\"}"]
--> ["$.a[*]", "[null,{\"b\":\"😀\"},[2,[3]],{\"b\":[4,5]}]"]
--> ["$.a[*].b", "[\"😀\",[4,5]]"]
--> ["$.a[*].b[*]", "[4,5]"]
--> ["$.a[*][*]", "[null,{\"b\":\"\\uD83D\\uDE00\"},2,3,{\"b\":[4,5]}]"]
--> ["$.a[-1]", null]
--> ["$.a[0]", "null"]
--> ["$.a[1] ", "{\"b\":\"\\uD83D\\uDE00\"}"]
--> ["$.a[1] .b", null]
--> ["$.a[1].b", "😀"]
--> ["$.a[2][*]", "[2,[3]]"]
--> ["$.a[9]", null]
--> ["$.c d", "1"]
--> ["$.e[*]", "[\"x\"]"]
--> ["$.e[*][0]", "\"x\""]
--> ["$.e[0][*]", "[\"x\"]"]
--> ["$['*']", null]
--> ["$['c d']", "1"]
--> ["$['f?'][*]", null]
--> ["$[\"a\"]", null]
--> ["a", null]
--> [null, null]

SELECT id, json_array_length(j), json_object_keys(j), json_tuple(j, 'a', NULL::string, 'b', 'a') FROM documents
--> int, int, array<string>, string, string, string, string
--> ["1", null, "[a, b]", "1.1", null, "x", "1.1"]
--> ["10", null, null, null, null, null, null]
--> ["11", null, "[a]", "{\"b\":[],\"c\":{}}", null, null, "{\"b\":[],\"c\":{}}"]
--> ["12", null, "[a]", null, null, null, null]
--> ["13", null, "[a]", "tab\there", null, null, "tab\there"]
--> ["14", null, null, null, null, null, null]
--> ["15", null, null, null, null, null, null]
--> ["16", null, null, null, null, null, null]
--> ["17", null, null, null, null, null, null]
--> ["18", "3", null, null, null, null, null]
--> ["19", null, "[a, b]", "true", null, "false", "true"]
--> ["2", null, "[a]", "100.0", null, null, "100.0"]
--> ["20", null, null, null, null, null, null]
--> ["21", null, null, null, null, null, null]
--> ["22", null, null, null, null, null, null]
--> ["23", null, null, null, null, null, null]
--> ["24", null, null, null, null, null, null]
--> ["25", null, null, null, null, null, null]
--> ["26", "0", null, null, null, null, null]
--> ["27", null, "[]", null, null, null, null]
--> ["3", null, "[a, a, a]", "3", null, null, "3"]
--> ["4", null, "[a]", "x'y", null, null, "x'y"]
--> ["5", null, null, null, null, null, null]
--> ["6", null, "[a]", "0", null, null, "0"]
--> ["7", null, "[a]", "[-0.0,\"Infinity\",1.0E-4,123456789012345678901,\"\\u001Fé/\\n\",\"\\uD83D\\uDE00\"]", null, null, "[-0.0,\"Infinity\",1.0E-4,123456789012345678901,\"\\u001Fé/\\n\",\"\\uD83D\\uDE00\"]"]
--> ["8", null, null, null, null, null, null]
--> ["9", null, null, null, null, null, null]

SELECT id, found FROM documents LATERAL VIEW json_tuple(j, if(id > 1, 'a', 'b')) AS found WHERE id < 4
--> int, string
--> ["1", "x"]
--> ["2", "100.0"]
--> ["3", "3"]

SELECT json_tuple('{"1":1}', 1)
--> error DATATYPE_MISMATCH.NON_STRING_TYPE

SELECT json_array_length(3)
--> error DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE

SELECT id, from_json(j, 'a int, b array<int>, c struct<x:int,y:int>, m map<string,int>, s string, r array<struct<x:int>>, _corrupt_record string') FROM records
--> int, struct<a:int,b:array<int>,c:struct<x:int,y:int>,m:map<string,int>,s:string,r:array<struct<x:int>>,_corrupt_record:string>
--> ["1", "{null, null, null, null, 1.1, null, {\"a\":\"1\",\"s\":1.10}}"]
--> ["10", null]
--> ["11", "{null, null, null, null, , null, {\"a\":\"\",\"s\":\"\"}}"]
--> ["12", "{1, null, null, null, null, null, {\"a\":1,\"a\":\"x\"}}"]
--> ["13", "{null, null, null, null, null, null, null}"]
--> ["14", "{null, null, null, null, true, null, {\"a\":1.0,\"s\":true}}"]
--> ["15", "{null, null, null, null, k\u0000\"l, null, {\"a\":3000000000,\"s\":\"k\\u0000\\\"l\"}}"]
--> ["16", "{null, [1, null, -2147483648], null, { -> null, k -> 2}, null, null, null}"]
--> ["17", null]
--> ["18", "{null, null, null, null, k, null, {\"a\":[1,{\"a\":5}],\"s\":\"k\"}}"]
--> ["19", "{null, [], {null, null}, {}, null, null, {\"b\":[],\"m\":{},\"c\":{},\"r\":{\"x\":1}}}"]
--> ["2", "{1, null, null, null, null, null, {\"b\":[1,\"x\"],\"a\":1}}"]
--> ["3", "{1, null, {null, 1}, null, null, null, {\"c\":{\"x\":\"q\",\"y\":1},\"a\":1}}"]
--> ["4", "{1, null, null, null, null, null, {\"m\":{\"k\":\"q\",\"l\":1},\"a\":1}}"]
--> ["5", "{1, null, null, null, null, [{null}, {2}, null], {\"r\":[{\"x\":\"q\"},{\"x\":2},null],\"a\":1}}"]
--> ["6", "{1, null, null, null, {\"k\":[1.1,\"\\uD83D\\uDE00\"]}, null, null}"]
--> ["7", "{null, null, null, null, null, null, {\"a\":1,\"s\":\"x\",}"]
--> ["8", "{null, null, null, null, null, null, [{\"a\":1}]}"]
--> ["9", "{null, null, null, null, null, null, null}"]

SELECT id, from_json(j, 'a string'), from_json(j, 'array<struct<a:double>>'), from_json(j, 'map<string,boolean>'), from_json(j, 'array<string>') FROM documents
--> int, struct<a:string>, array<struct<a:double>>, map<string,boolean>, array<string>
--> ["1", "{1.1}", "[{1.1}]", null, null]
--> ["10", "{null}", null, null, null]
--> ["11", "{{\"b\":[],\"c\":{}}}", "[{null}]", null, null]
--> ["12", "{?}", "[{null}]", null, null]
--> ["13", "{null}", null, null, null]
--> ["14", "{null}", null, null, null]
--> ["15", "{null}", null, null, null]
--> ["16", null, null, null, null]
--> ["17", null, null, null, null]
--> ["18", "{null}", null, null, "[{\"a\":1}, {\"a\":\"z\"}, 3]"]
--> ["19", "{true}", "[{null}]", "{a -> true, b -> false}", null]
--> ["2", "{100.0}", "[{100.0}]", null, null]
--> ["20", "{null}", null, null, null]
--> ["21", "{null}", null, null, null]
--> ["22", "{null}", null, null, null]
--> ["23", "{null}", null, null, null]
--> ["24", "{null}", null, null, null]
--> ["25", "{null}", null, null, null]
--> ["26", "{null}", "[]", null, "[]"]
--> ["27", "{null}", "[{null}]", "{}", null]
--> ["3", "{3}", "[{3.0}]", null, null]
--> ["4", "{x'y}", "[{null}]", null, null]
--> ["5", "{\"NaN\"}", "[{NaN}]", null, null]
--> ["6", "{0}", "[{0.0}]", null, null]
--> ["7", "{[-0.0,\"Infinity\",1.0E-4,123456789012345678901,\"\\u001Fé/\\n\",\"\\uD83D\\uDE00\"]}", "[{null}]", null, null]
--> ["8", "{null}", null, null, null]
--> ["9", "{null}", null, null, null]

SELECT id, from_json(j, 'a string, bad string', map('allowComments', 'true', 'allowUnquotedFieldNames', 'TRUE', 'ALLOWNUMERICLEADINGZEROS', 'true',
  'allowBackslashEscapingAnyCharacter', 'true', 'allowUnquotedControlChars', 'true', 'allowSingleQuotes', 'false', 'allowNonNumericNumbers', 'false',
  'columnNameOfCorruptRecord', 'bad')) FROM documents
--> int, struct<a:string,bad:string>
--> ["1", "{1.1, null}"]
--> ["10", "{null, \"s\"}"]
--> ["11", "{{\"b\":[],\"c\":{}}, null}"]
--> ["12", "{?, null}"]
--> ["13", "{tab\there, null}"]
--> ["14", "{null, {\"a\":[1,]}}"]
--> ["15", "{1, null}"]
--> ["16", null]
--> ["17", null]
--> ["18", "{null, [{\"a\":1},{\"a\":\"z\"},3]}"]
--> ["19", "{true, null}"]
--> ["2", "{100.0, null}"]
--> ["20", "{x, null}"]
--> ["21", "{null, 12 13}"]
--> ["22", "{null, 12,}"]
--> ["23", "{null, {\"a\":truer}}"]
--> ["24", "{1, null}"]
--> ["25", "{1, null}"]
--> ["26", "{null, []}"]
--> ["27", "{null, null}"]
--> ["3", "{3, null}"]
--> ["4", "{null, {'a':'x\\'y'}}"]
--> ["5", "{null, {\"a\":NaN}}"]
--> ["6", "{0, null}"]
--> ["7", "{[-0.0,\"Infinity\",1.0E-4,123456789012345678901,\"\\u001Fé/\\n\",\"\\uD83D\\uDE00\"], null}"]
--> ["8", "{null, {\"a\":1,}"]
--> ["9", "{null, null}"]

SELECT j, from_json(j, 't tinyint, l bigint, d double, f float, e decimal(4,1), w decimal(38,20), y binary') FROM VALUES
  ('{"t":200,"l":9223372036854775807,"d":"NaN","f":"+INF","e":"1,2.35","w":123456789012345678.12345678901234567891,"y":"QUI="}'),
  ('{"t":256,"l":9223372036854775808,"d":"1.5","f":Infinity,"e":-1.25,"w":1e-20,"y":"QUI"}'),
  ('{"t":-128,"l":-0,"d":1e999,"f":-INF,"e":999.95,"w":0,"y":""}'), ('{"t":-129,"d":-0.0,"f":1e39,"e":1e1}'), ('{"d":2.5e-300,"f":0.1,"e":"x"}') AS t(j)
--> string, struct<t:tinyint,l:bigint,d:double,f:float,e:decimal(4,1),w:decimal(38,20),y:binary>
--> ["{\"d\":2.5e-300,\"f\":0.1,\"e\":\"x\"}", "{null, null, 2.5E-300, 0.1, null, null, null}"]
--> ["{\"t\":-128,\"l\":-0,\"d\":1e999,\"f\":-INF,\"e\":999.95,\"w\":0,\"y\":\"\"}", "{-128, 0, Infinity, -Infinity, null, 0.00000000000000000000, }"]
--> ["{\"t\":-129,\"d\":-0.0,\"f\":1e39,\"e\":1e1}", "{null, null, -0.0, Infinity, 10.0, null, null}"]
--> ["{\"t\":200,\"l\":9223372036854775807,\"d\":\"NaN\",\"f\":\"+INF\",\"e\":\"1,2.35\",\"w\":123456789012345678.12345678901234567891,\"y\":\"QUI=\"}", "{-56, 9223372036854775807, NaN, Infinity, 12.4, 123456789012345678.12345678901234567891, AB}"]
--> ["{\"t\":256,\"l\":9223372036854775808,\"d\":\"1.5\",\"f\":Infinity,\"e\":-1.25,\"w\":1e-20,\"y\":\"QUI\"}", "{null, null, null, Infinity, -1.3, 0.00000000000000000001, null}"]

-- zone: America/New_York
SELECT j, from_json(j, 't timestamp, d date, n timestamp_ntz, a array<date>, m map<string,struct<d:date,i:int>>, _corrupt_record string') FROM VALUES
  ('{"t":1,"d":"2020-01-02","n":"2020-01-02T03:04:05Z"}'), ('{"t":"2020-01-02 03:04:05.678","d":"12","n":"2020-01-02","a":["2020-01-02",null]}'),
  ('{"t":1.5,"d":18000,"n":1}'), ('{"t":"2020-01-02T03:04:05+01:00","a":["2020-01-02","soon"]}'), ('{"t":"@1"}'), ('{"m":{"k":{"d":"never","i":1}}}') AS t(j)
--> string, struct<t:timestamp,d:date,n:timestamp_ntz,a:array<date>,m:map<string,struct<d:date,i:int>>,_corrupt_record:string>
--> ["{\"m\":{\"k\":{\"d\":\"never\",\"i\":1}}}", "{null, null, null, null, {k -> {null, 1}}, {\"m\":{\"k\":{\"d\":\"never\",\"i\":1}}}}"]
--> ["{\"t\":1,\"d\":\"2020-01-02\",\"n\":\"2020-01-02T03:04:05Z\"}", "{1969-12-31 19:00:01, 2020-01-02, null, null, null, {\"t\":1,\"d\":\"2020-01-02\",\"n\":\"2020-01-02T03:04:05Z\"}}"]
--> ["{\"t\":1.5,\"d\":18000,\"n\":1}", "{null, null, null, null, null, {\"t\":1.5,\"d\":18000,\"n\":1}}"]
--> ["{\"t\":\"2020-01-02 03:04:05.678\",\"d\":\"12\",\"n\":\"2020-01-02\",\"a\":[\"2020-01-02\",null]}", "{2020-01-02 03:04:05.678, 1970-01-13, 2020-01-02 00:00:00, [2020-01-02, null], null, null}"]
--> ["{\"t\":\"2020-01-02T03:04:05+01:00\",\"a\":[\"2020-01-02\",\"soon\"]}", "{2020-01-01 21:04:05, null, null, null, null, {\"t\":\"2020-01-02T03:04:05+01:00\",\"a\":[\"2020-01-02\",\"soon\"]}}"]
--> ["{\"t\":\"@1\"}", "{null, null, null, null, null, {\"t\":\"@1\"}}"]

SELECT from_json(j, 't timestamp, d date, n timestamp_ntz', map('timestampFormat', 'dd/MM/yyyy HH:mm', 'dateFormat', 'yyyyMMdd', 'timestampNTZFormat', 'yyyy.MM.dd',
  'timeZone', 'Asia/Kolkata')) FROM VALUES ('{"t":"31/01/2024 10:30","d":"20240229","n":"2024.03.01"}'), ('{"t":"2024-01-31","d":"20230229","n":"x"}'), ('{"t":86400}') AS t(j)
--> struct<t:timestamp,d:date,n:timestamp_ntz>
--> ["{1970-01-02 00:00:00, null, null}"]
--> ["{2024-01-31 05:00:00, 2024-02-29, 2024-03-01 00:00:00}"]
--> ["{null, null, null}"]

SELECT id, to_json(from_json(j, 'a variant')), to_json(from_json(j, 'variant')) FROM documents
--> int, string, string
--> ["1", "{\"a\":1.1}", "{\"a\":1.1,\"b\":\"x\"}"]
--> ["10", "{}", "\"s\""]
--> ["11", "{\"a\":{\"b\":[],\"c\":{}}}", "{\"a\":{\"b\":[],\"c\":{}}}"]
--> ["12", "{\"a\":\"?\"}", "{\"a\":\"?\"}"]
--> ["13", "{}", null]
--> ["14", "{}", null]
--> ["15", "{}", null]
--> ["16", null, null]
--> ["17", null, null]
--> ["18", "{}", "[{\"a\":1},{\"a\":\"z\"},3]"]
--> ["19", "{\"a\":true}", "{\"a\":true,\"b\":false}"]
--> ["2", "{\"a\":100.0}", "{\"a\":100.0}"]
--> ["20", "{}", null]
--> ["21", "{}", "12"]
--> ["22", "{}", null]
--> ["23", "{}", null]
--> ["24", "{}", null]
--> ["25", "{}", null]
--> ["26", "{}", "[]"]
--> ["27", "{}", "{}"]
--> ["3", "{\"a\":3}", null]
--> ["4", "{\"a\":\"x'y\"}", "{\"a\":\"x'y\"}"]
--> ["5", "{\"a\":\"NaN\"}", "{\"a\":\"NaN\"}"]
--> ["6", "{\"a\":0}", "{\"a\":0}"]
--> ["7", "{\"a\":[0,\"Infinity\",1.0E-4,123456789012345678901,\"\\u001Fé/\\n\",\"😀\"]}", "{\"a\":[0,\"Infinity\",1.0E-4,123456789012345678901,\"\\u001Fé/\\n\",\"😀\"]}"]
--> ["8", "{}", null]
--> ["9", "{}", "null"]

SELECT from_json(j, 'a int, b array<date>', map('mode', 'failfast')) FROM VALUES ('{"a":1,"b":["2020-01-02"],"c":0}'), (''), (NULL) AS t(j)
--> struct<a:int,b:array<date>>
--> ["{1, [2020-01-02]}"]
--> [null]
--> [null]

SELECT from_json(j, 'a int', map('mode', 'FAILFAST')) FROM records
--> error Py4JJavaError

SELECT from_json('{"a":"soon"}', 'a date', map('mode', 'FAILFAST'))
--> error Py4JJavaError

SELECT from_json('{}', 'a int', map('mode', 'DROPMALFORMED'))
--> error PARSE_MODE_UNSUPPORTED

SELECT from_json('{}', 'map<int,int>')
--> error DATATYPE_MISMATCH.INVALID_JSON_MAP_KEY_TYPE

SELECT from_json('{}', 'a int, _corrupt_record int')
--> error INVALID_CORRUPT_RECORD_TYPE

SELECT from_json(j, j) FROM records
--> error INVALID_SCHEMA.NON_STRING_LITERAL

-- refused
SELECT from_json('{}', 'a int', map('locale', 'de-DE'))
--> struct<a:int>
--> ["{null}"]

SELECT from_json(j, schema_of_json('{"a":0,"b":[0]}')) FROM records WHERE id IN (2, 16)
--> struct<a:bigint,b:array<bigint>>
--> ["{1, null}"]
--> ["{null, [1, null, -2147483648]}"]

SELECT schema_of_json(''), schema_of_json('[]'), schema_of_json('{}'), schema_of_json('[{}]'), schema_of_json('1.5'), schema_of_json('[[]]'),
  schema_of_json('{"b":null,"a":[],"c":{},"":1,"d e":[1,2.5],"f":[1,"a"],"g":[1,[2]],"i":[12345678901234567890,1],"j":"2020-01-01","k":[{"x":1},{"y":""}],"B":true}'),
  schema_of_json('{"a":"1.5","b":0.05,"d":[1,1.5]}', map('prefersDecimal', 'true')), schema_of_json('{"a":null,"b":[],"c":1}', map('dropFieldIfAllNull', 'true', 'primitivesAsString', 'true'))
--> string, string, string, string, string, string, string, string, string
--> ["STRING", "ARRAY<STRING>", "STRUCT<>", "ARRAY<STRUCT<>>", "DOUBLE", "ARRAY<ARRAY<STRING>>", "STRUCT<B: BOOLEAN, a: ARRAY<STRING>, b: STRING, `d e`: ARRAY<DOUBLE>, f: ARRAY<STRING>, g: ARRAY<STRING>, i: ARRAY<DECIMAL(20,0)>, j: STRING, k: ARRAY<STRUCT<x: BIGINT, y: STRING>>>", "STRUCT<a: DECIMAL(2,1), b: DECIMAL(2,2), d: ARRAY<DECIMAL(21,1)>>", "STRUCT<c: STRING>"]

SELECT schema_of_json('{')
--> error Py4JJavaError

-- zone: America/New_York
SELECT to_json(struct(*)), to_json(a), to_json(m) FROM typed
--> string, string, string
--> ["{\"id\":1,\"s\":\"a\\\"b\\\\c\\n\\u001Fé😀\",\"x\":1.5,\"n\":1.2E-7,\"d\":\"2020-01-02\",\"t\":\"2020-07-01T23:04:05.123-04:00\",\"c\":\"2020-01-02T03:04:05.000\",\"b\":\"Af8=\",\"a\":[1,null],\"m\":{\"k\":1.0}}", "[1,null]", "{\"k\":1.0}"]
--> ["{\"id\":2,\"s\":\" x, \",\"x\":\"NaN\",\"n\":0E-8,\"d\":\"1969-12-31\",\"t\":\"1969-12-31T18:59:58.500-05:00\",\"c\":\"1999-12-31T23:59:59.999\",\"b\":\"\",\"a\":[],\"m\":{\"k\":null}}", "[]", "{\"k\":null}"]
--> ["{\"id\":3,\"s\":\"\",\"x\":-1.0E10,\"n\":-12.50000000,\"a\":[null,2],\"m\":{}}", "[null,2]", "{}"]
--> ["{\"id\":4}", null, null]

SELECT to_json(struct(id, d, t, c, NULL AS z), map('ignoreNullFields', 'false', 'dateFormat', 'd MMM yyyy', 'timestampFormat', 'HH:mm XXX', 'timestampNTZFormat', 'yyyy', 'timeZone', 'Asia/Kolkata')) FROM typed
--> string
--> ["{\"id\":1,\"d\":\"2 Jan 2020\",\"t\":\"08:34 +05:30\",\"c\":\"2020\",\"z\":null}"]
--> ["{\"id\":2,\"d\":\"31 Dec 1969\",\"t\":\"05:29 +05:30\",\"c\":\"1999\",\"z\":null}"]
--> ["{\"id\":3,\"d\":null,\"t\":null,\"c\":null,\"z\":null}"]
--> ["{\"id\":4,\"d\":null,\"t\":null,\"c\":null,\"z\":null}"]

SELECT to_json(named_struct('a', array(struct(s), struct(s)), 'e', a, 'm', m, 'q"', array('x,"y":', '{')), map('pretty', 'true')) FROM typed
--> string
--> ["{\n  \"a\" : [ { }, { } ],\n  \"q\\\"\" : [ \"x,\\\"y\\\":\", \"{\" ]\n}"]
--> ["{\n  \"a\" : [ {\n    \"s\" : \" x, \"\n  }, {\n    \"s\" : \" x, \"\n  } ],\n  \"e\" : [ ],\n  \"m\" : {\n    \"k\" : null\n  },\n  \"q\\\"\" : [ \"x,\\\"y\\\":\", \"{\" ]\n}"]
--> ["{\n  \"a\" : [ {\n    \"s\" : \"\"\n  }, {\n    \"s\" : \"\"\n  } ],\n  \"e\" : [ null, 2 ],\n  \"m\" : { },\n  \"q\\\"\" : [ \"x,\\\"y\\\":\", \"{\" ]\n}"]
--> ["{\n  \"a\" : [ {\n    \"s\" : \"a\\\"b\\\\c\\n\\u001Fé😀\"\n  }, {\n    \"s\" : \"a\\\"b\\\\c\\n\\u001Fé😀\"\n  } ],\n  \"e\" : [ 1, null ],\n  \"m\" : {\n    \"k\" : 1.0\n  },\n  \"q\\\"\" : [ \"x,\\\"y\\\":\", \"{\" ]\n}"]

SELECT to_json(struct(map(id, s), map(d, 1), map(t, 1), map(a, 1), map(struct(s, x, NULL), 1), map(n, 1), map(true, 1))) FROM typed WHERE id < 3
--> string
--> ["{\"col1\":{\"1\":\"a\\\"b\\\\c\\n\\u001Fé😀\"},\"col2\":{\"18263\":1},\"col3\":{\"1593659045123456\":1},\"col4\":{\"[1,null]\":1},\"col5\":{\"[a\\\"b\\\\c\\n\\u001Fé😀,1.5,null]\":1},\"col6\":{\"1.2E-7\":1},\"col7\":{\"true\":1}}"]
--> ["{\"col1\":{\"2\":\" x, \"},\"col2\":{\"-1\":1},\"col3\":{\"-1500000\":1},\"col4\":{\"[]\":1},\"col5\":{\"[ x, ,NaN,null]\":1},\"col6\":{\"0E-8\":1},\"col7\":{\"true\":1}}"]

SELECT to_json(s) FROM typed
--> error DATATYPE_MISMATCH.INVALID_JSON_SCHEMA

SELECT id, from_csv(line, 'a int, b string, c double, _corrupt_record string') FROM lines
--> int, struct<a:int,b:string,c:double,_corrupt_record:string>
--> ["1", "{null, null, null, null}"]
--> ["10", "{1, x, null, +1,x}"]
--> ["11", "{null, x, 1.0, #1,x,1}"]
--> ["12", "{1, x\n2, null, 1,x\n2,y}"]
--> ["13", "{7, x, 1.0, null}"]
--> ["14", "{1,  \"x\", Infinity, null}"]
--> ["15", "{1, a\\b\\c, null, 1,\"a\\\\b\\c\",inf}"]
--> ["16", null]
--> ["17", "{1, a,b, 5.0, null}"]
--> ["18", "{null, null, null, null}"]
--> ["19", "{null, NA, NaN, NA,NA,NaN}"]
--> ["2", "{null,  x , 1.0,  1, x , 1 }"]
--> ["20", "{null, é😀, -0.0, -2147483649,é😀,-0.0}"]
--> ["21", "{1, \", null, 1,\"}"]
--> ["3", "{1, null, null, null}"]
--> ["4", "{1, \"a\"b, 2.0, null}"]
--> ["5", "{1, a\"b, 2.0, null}"]
--> ["6", "{1, \"a\"\"b\", 2.0, null}"]
--> ["7", "{1, a\"b, 2.0, null}"]
--> ["8", "{1, a,2, null, 1,\"a,2}"]
--> ["9", "{1, x, 2.0, 1,x,2,3}"]

SELECT id, from_csv(line, 'a string, b string, c string', map('escape', '"', 'ignoreLeadingWhiteSpace', 'true', 'ignoreTrailingWhiteSpace', 'true', 'nullValue', 'NA')),
  from_csv(line, 'a string, b string', map('quote', '')), from_csv(line, 'a string, b string', map('emptyValue', 'E')) FROM lines
--> int, struct<a:string,b:string,c:string>, struct<a:string,b:string>, struct<a:string,b:string>
--> ["1", "{null, null, null}", "{null, null}", "{null, null}"]
--> ["10", "{+1, x, null}", "{+1, x}", "{+1, x}"]
--> ["11", "{#1, x, 1}", "{#1, x}", "{#1, x}"]
--> ["12", "{1, x\n2, y}", "{1, x\n2}", "{1, x\n2}"]
--> ["13", "{007, x, 1d}", "{007, \"x\" }", "{007, x}"]
--> ["14", "{1, x, Inf}", "{1,  \"x\"}", "{1,  \"x\"}"]
--> ["15", "{1, a\\\\b\\c, inf}", "{1, \"a\\\\b\\c\"}", "{1, a\\b\\c}"]
--> ["16", null, null, null]
--> ["17", "{1, a,b, .5e1}", "{\"1\", \"a}", "{1, a,b}"]
--> ["18", "{null, null, null}", "{null, null}", "{null, null}"]
--> ["19", "{null, null, NaN}", "{NA, NA}", "{NA, NA}"]
--> ["2", "{1, x, 1}", "{ 1,  x }", "{ 1,  x }"]
--> ["20", "{-2147483649, é😀, -0.0}", "{-2147483649, é😀}", "{-2147483649, é😀}"]
--> ["21", "{1, \", null}", "{1, \"}", "{1, \"}"]
--> ["3", "{1, , null}", "{1, \"\"}", "{1, E}"]
--> ["4", "{1, \"a\"b, 2}", "{1, \"a\"b}", "{1, \"a\"b}"]
--> ["5", "{1, \"a\\\"b\", 2}", "{1, \"a\\\"b\"}", "{1, a\"b}"]
--> ["6", "{1, a\"b, 2}", "{1, \"a\"\"b\"}", "{1, \"a\"\"b\"}"]
--> ["7", "{1, a\"b, 2}", "{1, a\"b}", "{1, a\"b}"]
--> ["8", "{1, a,2, null}", "{1, \"a}", "{1, a,2}"]
--> ["9", "{1, x, 2}", "{1, x}", "{1, x}"]

SELECT from_csv('TRUE; true;1.0;1,2.35; 1.5;200;-Inf;0x1.8p1;1e400;2020-01-02;12;2020-01-02T03:04:05Z;2020-01-02 03:04:05;é',
  'a boolean, b boolean, d int, e decimal(4,1), f decimal(4,1), g tinyint, i float, j double, k double, l date, m date, n timestamp_ntz, t timestamp, o binary', map('delimiter', ';')),
  from_csv('a\tb||c', 'a string, b string', map('sep', r'\t')), from_csv('a|b||c', 'a string, b string', map('sep', '||'))
--> struct<a:boolean,b:boolean,d:int,e:decimal(4,1),f:decimal(4,1),g:tinyint,i:float,j:double,k:double,l:date,m:date,n:timestamp_ntz,t:timestamp,o:binary>, struct<a:string,b:string>, struct<a:string,b:string>
--> ["{true, null, null, 12.4, null, null, -Infinity, 3.0, Infinity, 2020-01-02, null, null, 2020-01-02 03:04:05, é}", "{a, b||c}", "{a|b, c}"]

SELECT from_csv(line, 'a int', map('mode', 'FAILFAST')) FROM lines
--> error Py4JJavaError

SELECT from_csv('1', 'a array<int>')
--> error UNSUPPORTED_DATATYPE

SELECT schema_of_csv('1, 2,3000000000,12345678901234567890,1.5,true,,2020-01-02,2020-01-02 03:04:05,1e3,NaN,12:30,2020-01,"1,000",+1,Inf,2020-1-2,2020-02-30,1.,25:00,2020-01-02T03:04:05Z,x'),
  schema_of_csv('2020-01-02|a,b', map('sep', '|', 'preferDate', 'false'))
--> string, string
--> ["STRUCT<_c0: INT, _c1: DOUBLE, _c2: BIGINT, _c3: DECIMAL(20,0), _c4: DOUBLE, _c5: BOOLEAN, _c6: STRING, _c7: DATE, _c8: TIMESTAMP, _c9: DOUBLE, _c10: DOUBLE, _c11: TIMESTAMP, _c12: TIMESTAMP, _c13: STRING, _c14: INT, _c15: DOUBLE, _c16: TIMESTAMP, _c17: STRING, _c18: DECIMAL(1,0), _c19: STRING, _c20: TIMESTAMP, _c21: STRING>", "STRUCT<_c0: TIMESTAMP, _c1: STRING>"]

-- zone: America/New_York
SELECT to_csv(struct(*)), to_csv(struct(s)), to_csv(named_struct('h', '#' || s, 'i', '#', 'n', struct(x, t, a))) FROM typed
--> string, string, string
--> ["1,\"a\\\"b\\\\c\n\u001fé😀\",1.5,1.2E-7,2020-01-02,2020-07-01T23:04:05.123-04:00,2020-01-02T03:04:05.000,[01 FF],\"[1,]\",{k -> 1.0}", "\"a\\\"b\\\\c\n\u001fé😀\"", "\"#a\\\"b\\\\c\n\u001fé😀\",#,\"{1.5, 2020-07-01T23:04:05.123-04:00, [1,]}\""]
--> ["2,\"x,\",NaN,0E-8,1969-12-31,1969-12-31T18:59:58.500-05:00,1999-12-31T23:59:59.999,[],[],{k ->}", "\"x,\"", "\"# x,\",#,\"{NaN, 1969-12-31T18:59:58.500-05:00, []}\""]
--> ["3,\"\",-1.0E10,-12.50000000,,,,,\"[, 2]\",{}", "\"\"", "\"#\",#,\"{-1.0E10,, [, 2]}\""]
--> ["4,,,,,,,,,", null, ",#,\"{,,}\""]

SELECT to_csv(struct(id, s, d), map('quoteAll', 'true', 'sep', '||', 'dateFormat', 'dd/MM/yyyy')), to_csv(struct(s, a), map('nullValue', 'NA', 'emptyValue', 'E', 'escape', '"')),
  to_csv(struct(s, '"' || s), map('escapeQuotes', 'false', 'ignoreLeadingWhiteSpace', 'false', 'ignoreTrailingWhiteSpace', 'false')), to_csv(struct(s, x), map('quote', "'", 'sep', '.')) FROM typed
--> string, string, string, string
--> ["\"1\"||\"a\\\"b\\\\c\n\u001fé😀\"||\"02/01/2020\"", "\"a\"\"b\\c\n\u001fé😀\",\"[1, NA]\"", "\"a\\\"b\\\\c\n\u001fé😀\",\"\\\"a\\\"b\\\\c\n\u001fé😀\"", "'a\"b\\\\c\n\u001fé😀'.'1.5'"]
--> ["\"2\"||\"x,\"||\"31/12/1969\"", "\"x,\",[]", "\" x, \",\"\\\" x, \"", "x,.NaN"]
--> ["\"3\"||\"\"||\"\"", "E,\"[ NA, 2]\"", "\"\",\"\\\"\"", "\"\".'-1.0E10'"]
--> ["\"4\"||\"\"||\"\"", "NA,NA", ",", "."]

SELECT id, to_json(try_parse_json(j)) FROM documents
--> int, string
--> ["1", "{\"a\":1.1,\"b\":\"x\"}"]
--> ["10", "\"s\""]
--> ["11", "{\"a\":{\"b\":[],\"c\":{}}}"]
--> ["12", "{\"a\":\"?\"}"]
--> ["13", null]
--> ["14", null]
--> ["15", null]
--> ["16", null]
--> ["17", null]
--> ["18", "[{\"a\":1},{\"a\":\"z\"},3]"]
--> ["19", "{\"a\":true,\"b\":false}"]
--> ["2", "{\"a\":100.0}"]
--> ["20", null]
--> ["21", "12"]
--> ["22", null]
--> ["23", null]
--> ["24", null]
--> ["25", null]
--> ["26", "[]"]
--> ["27", "{}"]
--> ["3", null]
--> ["4", null]
--> ["5", null]
--> ["6", "{\"a\":0}"]
--> ["7", "{\"a\":[0,\"Infinity\",1.0E-4,123456789012345678901,\"\\u001Fé/\\n\",\"😀\"]}"]
--> ["8", null]
--> ["9", "null"]

SELECT parse_json(j) FROM documents WHERE id = 3
--> error Py4JJavaError

SELECT parse_json(j) FROM documents WHERE id = 8
--> error Py4JJavaError

SELECT id, v, to_json(v), array(v), is_variant_null(v), schema_of_variant(v), typeof(v) FROM variants
--> int, variant, string, array<variant>, boolean, string, string
--> ["1", "1.75", "1.75", "[1.75]", "false", "DECIMAL(3,2)", "variant"]
--> ["10", null, "null", "[null]", "true", "VOID", "variant"]
--> ["11", null, null, "[null]", "false", null, "variant"]
--> ["12", "-0.5", "-0.5", "[-0.5]", "false", "DECIMAL(1,1)", "variant"]
--> ["13", "9223372036854775807", "9223372036854775807", "[9223372036854775807]", "false", "BIGINT", "variant"]
--> ["14", "100", "100", "[100]", "false", "DECIMAL(3,0)", "variant"]
--> ["15", "[]", "[]", "[[]]", "false", "ARRAY<VOID>", "variant"]
--> ["16", "{\"B\":1.0E-7,\"a\":12345678901234567890,\"é\":{\"k\":[1.5,2]}}", "{\"B\":1.0E-7,\"a\":12345678901234567890,\"é\":{\"k\":[1.5,2]}}", "[{\"B\":1.0E-7,\"a\":12345678901234567890,\"é\":{\"k\":[1.5,2]}}]", "false", "OBJECT<B: DOUBLE, a: DECIMAL(20,0), `é`: OBJECT<k: ARRAY<DECIMAL(21,1)>>>", "variant"]
--> ["2", "true", "true", "[true]", "false", "BOOLEAN", "variant"]
--> ["3", " 12 ", "\" 12 \"", "[\" 12 \"]", "false", "STRING", "variant"]
--> ["4", "1.5", "\"1.5\"", "[\"1.5\"]", "false", "STRING", "variant"]
--> ["5", "yes", "\"yes\"", "[\"yes\"]", "false", "STRING", "variant"]
--> ["6", "1.0E10", "1.0E10", "[1.0E10]", "false", "DOUBLE", "variant"]
--> ["7", "2020-01-02", "\"2020-01-02\"", "[\"2020-01-02\"]", "false", "STRING", "variant"]
--> ["8", "[1,\"x\",null]", "[1,\"x\",null]", "[[1,\"x\",null]]", "false", "ARRAY<VARIANT>", "variant"]
--> ["9", "{\"a\":\"x\",\"b\":1}", "{\"a\":\"x\",\"b\":1}", "[{\"a\":\"x\",\"b\":1}]", "false", "OBJECT<a: STRING, b: BIGINT>", "variant"]

SELECT id, try_cast(v AS int), try_cast(v AS bigint), try_cast(v AS boolean), try_cast(v AS double), try_cast(v AS decimal(4,1)), try_cast(v AS date), try_cast(v AS binary),
  try_cast(v AS array<int>), try_cast(v AS struct<a:int,b:string,c:int>), try_cast(v AS map<string,variant>), try_cast(v AS timestamp) FROM variants
--> int, int, bigint, boolean, double, decimal(4,1), date, binary, array<int>, struct<a:int,b:string,c:int>, map<string,variant>, timestamp
--> ["1", "1", "1", "true", "1.75", "1.8", null, null, null, null, null, "1970-01-01 00:00:01.75"]
--> ["10", null, null, null, null, null, null, null, null, null, null, null]
--> ["11", null, null, null, null, null, null, null, null, null, null, null]
--> ["12", "0", "0", "true", "-0.5", "-0.5", null, null, null, null, null, "1969-12-31 23:59:59.5"]
--> ["13", null, "9223372036854775807", "true", "9.223372036854776E18", null, null, null, null, null, null, null]
--> ["14", "100", "100", "true", "100.0", "100.0", null, null, null, null, null, "1970-01-01 00:01:40"]
--> ["15", null, null, null, null, null, null, null, "[]", null, null, null]
--> ["16", null, null, null, null, null, null, null, null, "{null, null, null}", "{B -> 1.0E-7, a -> 12345678901234567890, é -> {\"k\":[1.5,2]}}", null]
--> ["2", "1", "1", "true", "1.0", "1.0", null, null, null, null, null, null]
--> ["3", "12", "12", null, "12.0", "12.0", null, "20313220", null, null, null, null]
--> ["4", null, null, null, "1.5", "1.5", null, "312E35", null, null, null, null]
--> ["5", null, null, "true", null, null, null, "796573", null, null, null, null]
--> ["6", null, "10000000000", "true", "1.0E10", null, null, null, null, null, null, "2286-11-20 17:46:40"]
--> ["7", null, null, null, null, null, "2020-01-02", "323032302D30312D3032", null, null, null, "2020-01-02 00:00:00"]
--> ["8", null, null, null, null, null, null, null, "[1, null, null]", null, null, null]
--> ["9", null, null, null, null, null, null, null, null, "{null, 1, null}", "{a -> \"x\", b -> 1}", null]

SELECT CAST(v AS int) FROM variants WHERE id = 8
--> error INVALID_VARIANT_CAST

SELECT CAST(v AS int) FROM variants WHERE id = 4
--> error INVALID_VARIANT_CAST

SELECT CAST(v AS array<int>) FROM variants WHERE id = 8
--> error INVALID_VARIANT_CAST

SELECT id, v:a, v:`é`.k[1]::int, v:['é']['k']::array<double>, v:[1]::string, variant_get(v, '$["B"]', 'string'), try_variant_get(v, '$.a', 'bigint'), is_variant_null(v:[2]),
  variant_get(v, if(id = 8, '$[0]', '$.b'), 'int') FROM variants
--> int, variant, int, array<double>, string, string, bigint, boolean, int
--> ["1", null, null, null, null, null, null, "false", null]
--> ["10", null, null, null, null, null, null, "false", null]
--> ["11", null, null, null, null, null, null, "false", null]
--> ["12", null, null, null, null, null, null, "false", null]
--> ["13", null, null, null, null, null, null, "false", null]
--> ["14", null, null, null, null, null, null, "false", null]
--> ["15", null, null, null, null, null, null, "false", null]
--> ["16", "12345678901234567890", "2", "[1.5, 2.0]", null, "1.0E-7", null, "false", null]
--> ["2", null, null, null, null, null, null, "false", null]
--> ["3", null, null, null, null, null, null, "false", null]
--> ["4", null, null, null, null, null, null, "false", null]
--> ["5", null, null, null, null, null, null, "false", null]
--> ["6", null, null, null, null, null, null, "false", null]
--> ["7", null, null, null, null, null, null, "false", null]
--> ["8", null, null, null, "x", null, null, "true", "1"]
--> ["9", "x", null, null, null, null, null, "false", "1"]

SELECT try_variant_get(v, 'a') FROM variants
--> error INVALID_VARIANT_GET_PATH

SELECT variant_get(v, '$.a', 'int') FROM variants
--> error INVALID_VARIANT_CAST

SELECT variant_get('{}', '$.a')
--> error DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE

-- zone: America/New_York
SELECT to_json(v), schema_of_variant(v), v::string, v:t::string, v:t::double, v:t::bigint, v:t::date, v:c::timestamp, v:d::timestamp_ntz, v:b::binary, v:x::float, v:m.k::double, try_cast(v:d AS int)
FROM (SELECT to_variant_object(struct(*)) AS v FROM typed)
--> string, string, string, string, double, bigint, date, timestamp, timestamp_ntz, binary, float, double, int
--> ["{\"a\":[1,null],\"b\":\"Af8=\",\"c\":\"2020-01-02 03:04:05\",\"d\":\"2020-01-02\",\"id\":1,\"m\":{\"k\":1.0},\"n\":0.00000012,\"s\":\"a\\\"b\\\\c\\n\\u001Fé😀\",\"t\":\"2020-07-01 23:04:05.123456-04:00\",\"x\":1.5}", "OBJECT<a: ARRAY<BIGINT>, b: BINARY, c: TIMESTAMP_NTZ, d: DATE, id: BIGINT, m: OBJECT<k: FLOAT>, n: DECIMAL(8,8), s: STRING, t: TIMESTAMP, x: DOUBLE>", "{\"a\":[1,null],\"b\":\"Af8=\",\"c\":\"2020-01-02 03:04:05\",\"d\":\"2020-01-02\",\"id\":1,\"m\":{\"k\":1.0},\"n\":0.00000012,\"s\":\"a\\\"b\\\\c\\n\\u001Fé😀\",\"t\":\"2020-07-01 23:04:05.123456-04:00\",\"x\":1.5}", "2020-07-01 23:04:05.123456", "1.593659045123456E9", "1593659045", "2020-07-01", "2020-01-02 03:04:05", "2020-01-02 00:00:00", "01FF", "1.5", "1.0", null]
--> ["{\"a\":[],\"b\":\"\",\"c\":\"1999-12-31 23:59:59.999\",\"d\":\"1969-12-31\",\"id\":2,\"m\":{\"k\":null},\"n\":0,\"s\":\" x, \",\"t\":\"1969-12-31 18:59:58.5-05:00\",\"x\":\"NaN\"}", "OBJECT<a: ARRAY<VOID>, b: BINARY, c: TIMESTAMP_NTZ, d: DATE, id: BIGINT, m: OBJECT<k: VOID>, n: DECIMAL(1,0), s: STRING, t: TIMESTAMP, x: DOUBLE>", "{\"a\":[],\"b\":\"\",\"c\":\"1999-12-31 23:59:59.999\",\"d\":\"1969-12-31\",\"id\":2,\"m\":{\"k\":null},\"n\":0,\"s\":\" x, \",\"t\":\"1969-12-31 18:59:58.5-05:00\",\"x\":\"NaN\"}", "1969-12-31 18:59:58.5", "-1.5", "-2", "1969-12-31", "1999-12-31 23:59:59.999", "1969-12-31 00:00:00", "", "NaN", null, null]
--> ["{\"a\":[null,2],\"b\":null,\"c\":null,\"d\":null,\"id\":3,\"m\":{},\"n\":-12.5,\"s\":\"\",\"t\":null,\"x\":-1.0E10}", "OBJECT<a: ARRAY<BIGINT>, b: VOID, c: VOID, d: VOID, id: BIGINT, m: OBJECT<>, n: DECIMAL(3,1), s: STRING, t: VOID, x: DOUBLE>", "{\"a\":[null,2],\"b\":null,\"c\":null,\"d\":null,\"id\":3,\"m\":{},\"n\":-12.5,\"s\":\"\",\"t\":null,\"x\":-1.0E10}", null, null, null, null, null, null, null, "-1.0E10", null, null]
--> ["{\"a\":null,\"b\":null,\"c\":null,\"d\":null,\"id\":4,\"m\":null,\"n\":null,\"s\":null,\"t\":null,\"x\":null}", "OBJECT<a: VOID, b: VOID, c: VOID, d: VOID, id: BIGINT, m: VOID, n: VOID, s: VOID, t: VOID, x: VOID>", "{\"a\":null,\"b\":null,\"c\":null,\"d\":null,\"id\":4,\"m\":null,\"n\":null,\"s\":null,\"t\":null,\"x\":null}", null, null, null, null, null, null, null, null, null, null]

SELECT v, schema_of_variant(v) FROM typed LATERAL VIEW explode(array(id::variant, s::variant, x::variant, n::variant, d::variant, a::variant, CAST(id AS decimal(5,0))::variant, (id > 1)::variant)) AS v
--> variant, string
--> [" x, ", "STRING"]
--> ["", "STRING"]
--> ["-1.0E10", "DOUBLE"]
--> ["-12.5", "DECIMAL(3,1)"]
--> ["0", "DECIMAL(1,0)"]
--> ["0.00000012", "DECIMAL(8,8)"]
--> ["1", "BIGINT"]
--> ["1", "DECIMAL(1,0)"]
--> ["1.5", "DOUBLE"]
--> ["1969-12-31", "DATE"]
--> ["2", "BIGINT"]
--> ["2", "DECIMAL(1,0)"]
--> ["2020-01-02", "DATE"]
--> ["3", "BIGINT"]
--> ["3", "DECIMAL(1,0)"]
--> ["4", "BIGINT"]
--> ["4", "DECIMAL(1,0)"]
--> ["NaN", "DOUBLE"]
--> ["[1,null]", "ARRAY<BIGINT>"]
--> ["[]", "ARRAY<VOID>"]
--> ["[null,2]", "ARRAY<BIGINT>"]
--> ["a\"b\\c\n\u001fé😀", "STRING"]
--> ["false", "BOOLEAN"]
--> ["true", "BOOLEAN"]
--> ["true", "BOOLEAN"]
--> ["true", "BOOLEAN"]
--> [null, null]
--> [null, null]
--> [null, null]
--> [null, null]
--> [null, null]
--> [null, null]

SELECT CAST(struct(1) AS variant)
--> error DATATYPE_MISMATCH.CAST_WITHOUT_SUGGESTION

SELECT to_variant_object(map(1, 2))
--> error DATATYPE_MISMATCH.CAST_WITHOUT_SUGGESTION

SELECT schema_of_variant(parse_json('{"a":[1,1.5],"b":[1,"a"],"c":[1.5,1e2],"d":[null,{"a":1},{"b":[]}],"1":0.05,"f g":0.000000000000000000000000000000000000001}'))
--> string
--> ["OBJECT<`1`: DECIMAL(2,2), a: ARRAY<DECIMAL(21,1)>, b: ARRAY<VARIANT>, c: ARRAY<DOUBLE>, d: ARRAY<OBJECT<a: BIGINT, b: ARRAY<VOID>>>, `f g`: DOUBLE>"]

SELECT id % 7, schema_of_variant_agg(v) FROM variants GROUP BY 1
--> int, string
--> ["0", "VARIANT"]
--> ["1", "VARIANT"]
--> ["2", "VARIANT"]
--> ["3", "STRING"]
--> ["4", "STRING"]
--> ["5", "VARIANT"]
--> ["6", "DOUBLE"]

SELECT schema_of_variant_agg(v), schema_of_variant_agg(v) FILTER (WHERE id IN (1, 13)) FROM variants WHERE id = 11 OR id = 1 OR id = 13
--> string, string
--> ["DECIMAL(22,2)", "DECIMAL(22,2)"]

SELECT schema_of_variant_agg(v) FROM variants WHERE id > 99
--> string
--> ["VOID"]

SELECT id, pos, key, to_json(value) FROM variants, LATERAL variant_explode(v)
--> int, int, string, string
--> ["16", "0", "B", "1.0E-7"]
--> ["16", "1", "a", "12345678901234567890"]
--> ["16", "2", "é", "{\"k\":[1.5,2]}"]
--> ["8", "0", null, "1"]
--> ["8", "1", null, "\"x\""]
--> ["8", "2", null, "null"]
--> ["9", "0", "a", "\"x\""]
--> ["9", "1", "b", "1"]

SELECT id, pos, key, to_json(value) FROM variants, LATERAL variant_explode_outer(v)
--> int, int, string, string
--> ["1", null, null, null]
--> ["10", null, null, null]
--> ["11", null, null, null]
--> ["12", null, null, null]
--> ["13", null, null, null]
--> ["14", null, null, null]
--> ["15", null, null, null]
--> ["16", "0", "B", "1.0E-7"]
--> ["16", "1", "a", "12345678901234567890"]
--> ["16", "2", "é", "{\"k\":[1.5,2]}"]
--> ["2", null, null, null]
--> ["3", null, null, null]
--> ["4", null, null, null]
--> ["5", null, null, null]
--> ["6", null, null, null]
--> ["7", null, null, null]
--> ["8", "0", null, "1"]
--> ["8", "1", null, "\"x\""]
--> ["8", "2", null, "null"]
--> ["9", "0", "a", "\"x\""]
--> ["9", "1", "b", "1"]
