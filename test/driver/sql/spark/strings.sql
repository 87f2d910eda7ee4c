CREATE TEMP VIEW texts AS VALUES
  ('one two  THREE', 'o', 2, 3), ('  straße, ǆem ', ' ,', -3, 2), ('İZMİR ΟΔΟΣ', 'İ', 0, 0), ('e\u0301😀,😀x', '😀', 3, -1),
  ('aaaa', 'aa', -9, 7), ('', '', 1, 1), ('a,b,,c', ',', NULL, NULL), ('tail', NULL, 20, 6), (NULL, 'x', 1, 2)
  AS texts(s, part, i, n)

CREATE TEMP VIEW bytes AS VALUES
  (X'00FF1020', X'FF10', 2, 6), (X'0FF1', X'FF', -1, 1), (X'61C3A9', X'61', 0, 4), (X'', X'', 5, 3), (NULL, X'01', 1, 0)
  AS bytes(b, part, i, n)

CREATE TEMP VIEW lines AS VALUES
  ('id=12, id=345'), ('café au lait\n'), ('one\r\ntwo\rTHREE'), ('aa bb\u000Bcd'), ('ÉCOLE_9 $5.'), (''), (NULL) AS lines(s)

CREATE TEMP VIEW amounts AS VALUES
  (0.000, 0D), (0.500, -0.0D), (-2.675, 2.675D), (1234.505, 0.125D), (-99999.999, 1.5E21D), (12.000, double('NaN')),
  (0.045, double('-Infinity')), (7.100, 1.005E-4D), (NULL, NULL) AS amounts(m, x)

CREATE TEMP VIEW urls AS VALUES
  ('https://me:pw@Example.org:8080/a%20b/?k=1&key=&z=3#top'), ('http://under_score.org/x'), ('http://[::1]:80?k=é'),
  ('mailto:ada@example.org'), ('../up?k=a=b'), ('file:///tmp/x'), ('http://1.2.3.400'), ('http://a b'), ('http://'), (''), (NULL)
  AS urls(u)

SELECT upper(s), ucase(part), lower(s), lcase(part), initcap(s), reverse(s), quote(concat(s, '\'')) FROM texts
--> string, string, string, string, string, string, string
--> ["  STRASSE, ǄEM ", " ,", "  straße, ǆem ", " ,", "  Straße, ǅem ", " meǆ ,eßarts  ", "'  straße, ǆem \\''"]
--> ["", "", "", "", "", "", "'\\''"]
--> ["A,B,,C", ",", "a,b,,c", ",", "A,b,,c", "c,,b,a", "'a,b,,c\\''"]
--> ["AAAA", "AA", "aaaa", "aa", "Aaaa", "aaaa", "'aaaa\\''"]
--> ["É😀,😀X", "😀", "é😀,😀x", "😀", "É😀,😀x", "x😀,😀́e", "'é😀,😀x\\''"]
--> ["ONE TWO  THREE", "O", "one two  three", "o", "One Two  Three", "EERHT  owt eno", "'one two  THREE\\''"]
--> ["TAIL", null, "tail", null, "Tail", "liat", "'tail\\''"]
--> ["İZMİR ΟΔΟΣ", "İ", "i̇zmi̇r οδος", "i̇", "İzmi̇r Οδος", "ΣΟΔΟ RİMZİ", "'İZMİR ΟΔΟΣ\\''"]
--> [null, "X", null, "x", null, null, null]

SELECT length(s), len(i), char_length(s), character_length(part), octet_length(s), bit_length(s), ascii(part), char(i * 100), chr(n + 64) FROM texts
--> int, int, int, int, int, int, int, string, string
--> ["0", "1", "0", "0", "0", "0", "0", "d", "A"]
--> ["10", "1", "10", "1", "16", "128", "304", "\u0000", "@"]
--> ["14", "1", "14", "1", "14", "112", "111", "È", "C"]
--> ["14", "2", "14", "2", "16", "128", "32", "", "B"]
--> ["4", "2", "4", "2", "4", "32", "97", "", "G"]
--> ["4", "2", "4", null, "4", "32", null, "Ð", "F"]
--> ["6", "1", "6", "1", "13", "104", "128512", ",", "?"]
--> ["6", null, "6", "1", "6", "48", "44", null, null]
--> [null, "1", null, "1", null, null, "120", "d", "B"]

SELECT trim(s), ltrim(s), rtrim(s), trim(part FROM s), trim(LEADING part FROM s), rtrim(part, s), btrim(s), btrim(s, part) FROM texts
--> string, string, string, string, string, string, string, string
--> ["", "", "", "", "", "", "", ""]
--> ["a,b,,c", "a,b,,c", "a,b,,c", "a,b,,c", "a,b,,c", "a,b,,c", "a,b,,c", "a,b,,c"]
--> ["aaaa", "aaaa", "aaaa", "", "", "", "aaaa", ""]
--> ["é😀,😀x", "é😀,😀x", "é😀,😀x", "é😀,😀x", "é😀,😀x", "é😀,😀x", "é😀,😀x", "é😀,😀x"]
--> ["one two  THREE", "one two  THREE", "one two  THREE", "ne two  THREE", "ne two  THREE", "one two  THREE", "one two  THREE", "ne two  THREE"]
--> ["straße, ǆem", "straße, ǆem ", "  straße, ǆem", "straße, ǆem", "straße, ǆem ", "  straße, ǆem", "straße, ǆem", "straße, ǆem"]
--> ["tail", "tail", "tail", null, null, null, "tail", null]
--> ["İZMİR ΟΔΟΣ", "İZMİR ΟΔΟΣ", "İZMİR ΟΔΟΣ", "ZMİR ΟΔΟΣ", "ZMİR ΟΔΟΣ", "İZMİR ΟΔΟΣ", "İZMİR ΟΔΟΣ", "ZMİR ΟΔΟΣ"]
--> [null, null, null, null, null, null, null, null]

SELECT lpad(s, n), lpad(s, i, part), rpad(s, 16, part), rpad(i, 4, 0), repeat(part, i), space(n) FROM texts
--> string, string, string, string, string, string
--> ["   aaaa", "", "aaaaaaaaaaaaaaaa", "-900", "", "       "]
--> ["  ", "", "  straße, ǆem  ,", "-300", "", "  "]
--> ["  tail", null, null, "2000", null, "      "]
--> [" ", "", "", "1000", "", " "]
--> ["", "", "İZMİR ΟΔΟΣİİİİİİ", "0000", "", ""]
--> ["", "é😀", "é😀,😀x😀😀😀😀😀😀😀😀😀😀", "3000", "😀😀😀", ""]
--> ["one", "on", "one two  THREEoo", "2000", "oo", "   "]
--> [null, null, "a,b,,c,,,,,,,,,,", null, null, null]
--> [null, null, null, "1000", "x", "  "]

SELECT concat(s, part, i), concat(), s || n, concat_ws(part, s, i, array('x', NULL, s)), concat_ws(part), elt(abs(n) % 2 + 1, s, i) FROM texts
--> string, string, string, string, string, string
--> ["  straße, ǆem  ,-3", "", "  straße, ǆem 2", "  straße, ǆem  ,-3 ,x ,  straße, ǆem ", "", "  straße, ǆem "]
--> ["1", "", "1", "1x", "", "1"]
--> ["aaaaaa-9", "", "aaaa7", "aaaaaa-9aaxaaaaaa", "", "-9"]
--> ["é😀,😀x😀3", "", "é😀,😀x-1", "é😀,😀x😀3😀x😀é😀,😀x", "", "3"]
--> ["one two  THREEo2", "", "one two  THREE3", "one two  THREEo2oxoone two  THREE", "", "2"]
--> ["İZMİR ΟΔΟΣİ0", "", "İZMİR ΟΔΟΣ0", "İZMİR ΟΔΟΣİ0İxİİZMİR ΟΔΟΣ", "", "İZMİR ΟΔΟΣ"]
--> [null, "", "tail6", null, null, "tail"]
--> [null, "", null, "1xx", "", null]
--> [null, "", null, "a,b,,c,x,a,b,,c", "", null]

SELECT concat(duties, array(dept)), concat(array(floor), array(1.5)), reverse(duties), concat_ws('+', duties) FROM depts
--> array<string>, array<decimal(11,1)>, array<string>, string
--> ["[build, test, eng]", "[3.0, 1.5]", "[test, build]", "build+test"]
--> ["[ops]", "[1.0, 1.5]", "[]", ""]
--> [null, "[null, 1.5]", null, ""]

SELECT elt(n, s, part) FROM texts
--> error INVALID_ARRAY_INDEX

SELECT concat(dept, duties) FROM depts
--> error DATATYPE_MISMATCH.DATA_DIFF_TYPES

SELECT length(duties) FROM depts
--> error DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE

SELECT substring(s, i), substr(s, i, n), substring(s FROM i FOR 2), substring(s, 0, 2), left(s, i), right(s, i), right(s, 2) FROM texts
--> string, string, string, string, string, string, string
--> ["", "", "", "", "", "", ""]
--> ["", "", "", "ta", "tail", "tail", "il"]
--> ["aaaa", "aa", "", "aa", "", "", "aa"]
--> ["em ", "em", "em", "  ", "", "", "m "]
--> ["ne two  THREE", "ne ", "ne", "on", "on", "EE", "EE"]
--> ["İZMİR ΟΔΟΣ", "", "İZ", "İZ", "", "", "ΟΣ"]
--> ["😀,😀x", "", "😀,", "é", "é😀", ",😀x", "😀x"]
--> [null, null, null, "a,", null, null, ",c"]
--> [null, null, null, null, null, null, null]

SELECT overlay(s, part, i), overlay(s PLACING '<>' FROM i FOR n), replace(s, part), replace(s, part, '$1'), translate(s, part, 'X'), translate(s, 'aae', 'xy') FROM texts
--> string, string, string, string, string, string
--> [" , ", "<> ", "  straße, ǆem ", "  straße, ǆem ", "XXstraßeXǆemX", "  strxß, ǆm "]
--> ["", "<>", "", "", "", ""]
--> ["aaaaaa", "<>aa", "", "$1$1", "XXXX", "xxxx"]
--> ["é😀,😀x", "é<>😀x", "é,x", "é$1,$1x", "éX,Xx", "́😀,😀x"]
--> ["ooe two  THREE", "o<>two  THREE", "ne tw  THREE", "$1ne tw$1  THREE", "Xne twX  THREE", "on two  THREE"]
--> ["İİZMİR ΟΔΟΣ", "<>İZMİR ΟΔΟΣ", "ZMR ΟΔΟΣ", "$1ZM$1R ΟΔΟΣ", "XZMXR ΟΔΟΣ", "İZMİR ΟΔΟΣ"]
--> [null, "tail<>", null, null, null, "txil"]
--> [null, null, "abc", "a$1b$1$1c", "aXbXXc", "x,b,,c"]
--> [null, null, null, null, null, null]

SELECT instr(s, part), locate(part, s), locate(part, s, i), position(part IN s), position(part, s, n), find_in_set(part, s), find_in_set('', s) FROM texts
--> int, int, int, int, int, int, int
--> ["0", "0", "0", "0", "0", "0", "0"]
--> ["1", "1", "0", "1", "0", "0", "0"]
--> ["1", "1", "0", "1", "0", "0", "0"]
--> ["1", "1", "1", "1", "1", "1", "1"]
--> ["1", "1", "7", "1", "7", "0", "0"]
--> ["2", "2", "0", "2", "0", "0", "3"]
--> ["3", "3", "3", "3", "0", "0", "0"]
--> [null, null, null, null, null, null, "0"]
--> [null, null, null, null, null, null, null]

SELECT substring_index(s, part, i), substring_index(s, part, 2), substring_index(s, part, -2), split_part(s, part, nullif(i, 0)), split_part(s, ',', -1), split_part(s, '', 1) FROM texts
--> string, string, string, string, string, string
--> ["  straße, ǆem ", "  straße, ǆem ", "  straße, ǆem ", "", " ǆem ", "  straße, ǆem "]
--> ["", "", "", "", "", ""]
--> ["", "İZM", "ZMİR ΟΔΟΣ", null, "İZMİR ΟΔΟΣ", "İZMİR ΟΔΟΣ"]
--> ["aaaa", "a", "a", "", "aaaa", "aaaa"]
--> ["é😀,😀x", "é😀,", ",😀x", "x", "😀x", "é😀,😀x"]
--> ["one tw", "one tw", "ne two  THREE", "ne tw", "one two  THREE", "one two  THREE"]
--> [null, "a,b", ",c", null, "c", "a,b,,c"]
--> [null, null, null, null, "tail", "tail"]
--> [null, null, null, null, null, null]

SELECT split_part(s, part, i) FROM texts
--> error INVALID_INDEX_OF_ZERO

SELECT contains(s, part), startswith(s, part), endswith(s, part), contains(i, 2) FROM texts
--> boolean, boolean, boolean, boolean
--> ["false", "false", "false", "false"]
--> ["true", "false", "false", "false"]
--> ["true", "false", "false", null]
--> ["true", "true", "false", "false"]
--> ["true", "true", "false", "true"]
--> ["true", "true", "true", "false"]
--> ["true", "true", "true", "false"]
--> [null, null, null, "false"]
--> [null, null, null, "true"]

SELECT length(b), bit_length(b), substring(b, i), substr(b, i, 2), left(b, i), lpad(b, n), rpad(b, n, part), overlay(b, part, i), concat(b, part), elt(2, part, b) FROM bytes
--> int, int, binary, binary, binary, binary, binary, binary, binary, binary
--> ["0", "0", "", "", "", "000000", "", "", "", ""]
--> ["2", "16", "F1", "F1", "", "0F", "0F", "FF0FF1", "0FF1FF", "0FF1"]
--> ["3", "24", "61C3A9", "61C3", "", "0061C3A9", "61C3A961", "6161C3A9", "61C3A961", "61C3A9"]
--> ["4", "32", "FF1020", "FF10", "00FF", "000000FF1020", "00FF1020FF10", "00FF1020", "00FF1020FF10", "00FF1020"]
--> [null, null, null, null, null, null, null, null, null, null]

SELECT contains(b, part), startswith(b, part), endswith(b, part) FROM bytes
--> boolean, boolean, boolean
--> ["false", "false", "false"]
--> ["true", "false", "false"]
--> ["true", "true", "false"]
--> ["true", "true", "true"]
--> [null, null, null]

SELECT overlay(b, 'x', 1) FROM bytes
--> error DATATYPE_MISMATCH.DATA_DIFF_TYPES

SELECT mask(s), mask(s, '*'), mask(s, NULL, 'é', '#', '.'), levenshtein(s, part), levenshtein(s, 'aaba', 3), collation(s), collate(s, 'utf8_binary') FROM texts
--> string, string, string, int, int, string, string
--> ["  xxxxxx, xxx ", "  xxxxxx, xxx ", "..éééééé..ééé.", "12", "-1", "SYSTEM.BUILTIN.UTF8_BINARY", "  straße, ǆem "]
--> ["", "", "", "0", "-1", "SYSTEM.BUILTIN.UTF8_BINARY", ""]
--> ["XXXXX XXXX", "***** ****", "İZMİR.ΟΔΟΣ", "9", "-1", "SYSTEM.BUILTIN.UTF8_BINARY", "İZMİR ΟΔΟΣ"]
--> ["x,x,,x", "x,x,,x", "é.é..é", "5", "-1", "SYSTEM.BUILTIN.UTF8_BINARY", "a,b,,c"]
--> ["xxx xxx  XXXXX", "xxx xxx  *****", "ééé.ééé..THREE", "13", "-1", "SYSTEM.BUILTIN.UTF8_BINARY", "one two  THREE"]
--> ["xxxx", "xxxx", "éééé", "2", "1", "SYSTEM.BUILTIN.UTF8_BINARY", "aaaa"]
--> ["xxxx", "xxxx", "éééé", null, "3", "SYSTEM.BUILTIN.UTF8_BINARY", "tail"]
--> ["x́😀,😀x", "x́😀,😀x", "é......é", "5", "-1", "SYSTEM.BUILTIN.UTF8_BINARY", "é😀,😀x"]
--> [null, null, null, null, null, "SYSTEM.BUILTIN.UTF8_BINARY", null]

SELECT mask(s, 'ab') FROM texts
--> error DATATYPE_MISMATCH.INPUT_SIZE_NOT_ONE

SELECT mask(s, part) FROM texts
--> error DATATYPE_MISMATCH.NON_FOLDABLE_INPUT

-- refused
SELECT collate(s, 'UTF8_LCASE') FROM texts
--> string collate UTF8_LCASE
--> ["  straße, ǆem "]
--> [""]
--> ["a,b,,c"]
--> ["aaaa"]
--> ["é😀,😀x"]
--> ["one two  THREE"]
--> ["tail"]
--> ["İZMİR ΟΔΟΣ"]
--> [null]

SELECT soundex(s), luhn_check(s) FROM VALUES ('Pfister'), ('ashcroft'), ('Lloyd-Webber'), ('Émile'), ('4539148803436467'), ('4539148803436468'), ('18 '), ('١٨'), (''), (NULL) AS t(s)
--> string, boolean
--> ["", "false"]
--> ["18 ", "false"]
--> ["4539148803436467", "true"]
--> ["4539148803436468", "false"]
--> ["A261", "false"]
--> ["L316", "false"]
--> ["P236", "false"]
--> ["Émile", "false"]
--> ["١٨", "true"]
--> [null, null]

SELECT sentences(s), sentences(s, 'de', NULL) FROM VALUES ('Dr. Who isn\'t in, e.g. at 3.5 p.m. today... A well-off man paid $1,000.50, or 50%! Why? "Yes." No'), ('猫がいます。テスト'), ('End. -'), (''), (NULL) AS t(s)
--> array<array<string>>, array<array<string>>
--> ["[[Dr], [Who, isn't, in, e.g, at, 3.5, p.m, today], [A, well-off, man, paid, or, 50%], [Why], [Yes], [No]]", "[[Dr], [Who, isn't, in, e.g, at, 3.5, p.m, today], [A, well-off, man, paid, or, 50%], [Why], [Yes], [No]]"]
--> ["[[End], [], []]", "[[End], [], []]"]
--> ["[[猫, がいます], [テスト]]", "[[猫, がいます], [テスト]]"]
--> ["[]", "[]"]
--> [null, null]

-- refused
SELECT sentences('แมว', 'th')
--> array<array<string>>
--> ["[[แมว]]"]

SELECT s LIKE '%a_', s NOT LIKE '__😀%', s LIKE concat('%', part, '%'), s ILIKE '%three', s ILIKE '%οδος', ilike(s, upper(s)), s LIKE ANY ('a%', NULL), s LIKE ALL ('%a%', '%,%') FROM texts
--> boolean, boolean, boolean, boolean, boolean, boolean, boolean, boolean
--> ["false", "false", "true", "false", "false", "true", null, "false"]
--> ["false", "true", "false", "false", "false", "false", null, "true"]
--> ["false", "true", "true", "false", "false", "true", "true", "true"]
--> ["false", "true", "true", "false", "false", "true", null, "false"]
--> ["false", "true", "true", "false", "true", "true", null, "false"]
--> ["false", "true", "true", "true", "false", "true", null, "false"]
--> ["false", "true", null, "false", "false", "true", null, "false"]
--> ["true", "true", "true", "false", "false", "true", "true", "false"]
--> [null, null, null, null, null, null, null, null]

SELECT s LIKE r'5\%', s LIKE r'a\\_', s LIKE r'a\_' ESCAPE 'é', s LIKE '5é%' ESCAPE 'é', s LIKE p ESCAPE '!', like(s, '5%%', '%') FROM VALUES ('5%', '_!%'), (r'a\b', r'a\b'), ('!', '!!'), ('55', '5!_') AS t(s, p)
--> boolean, boolean, boolean, boolean, boolean, boolean
--> ["false", "false", "false", "false", "false", "false"]
--> ["false", "false", "false", "false", "true", "false"]
--> ["false", "true", "true", "false", "true", "false"]
--> ["true", "false", "false", "true", "true", "true"]

SELECT s LIKE r'a\b' FROM texts
--> error INVALID_FORMAT.ESC_IN_THE_MIDDLE

SELECT s LIKE concat(part, '!') ESCAPE '!' FROM texts
--> error INVALID_FORMAT.ESC_AT_THE_END

SELECT s LIKE 'a' ESCAPE 'ab' FROM texts
--> error INVALID_ESC

SELECT s RLIKE 't$', s RLIKE r't\z', s REGEXP 'o.T', regexp(s, '(?s)o.T'), regexp_like(s, '(?m)^two$'), s RLIKE r'caf\b', s RLIKE r'b\sc', s RLIKE '(?i)école', s RLIKE '(?iu)école', s RLIKE '(?i:t)HREE', s RLIKE '' FROM lines
--> boolean, boolean, boolean, boolean, boolean, boolean, boolean, boolean, boolean, boolean, boolean
--> ["false", "false", "false", "false", "false", "false", "false", "false", "false", "false", "true"]
--> ["false", "false", "false", "false", "false", "false", "false", "false", "false", "false", "true"]
--> ["false", "false", "false", "false", "false", "false", "false", "false", "true", "false", "true"]
--> ["false", "false", "false", "false", "false", "false", "true", "false", "false", "false", "true"]
--> ["false", "false", "false", "true", "true", "false", "false", "false", "false", "true", "true"]
--> ["true", "false", "false", "false", "false", "false", "false", "false", "false", "false", "true"]
--> [null, null, null, null, null, null, null, null, null, null, null]

SELECT regexp_extract_all(s, r'\p{Alpha}+', 0), regexp_extract_all(s, r'\p{L}+', 0), regexp_extract_all(s, r'(?U)\w+', 0), regexp_extract_all(s, r'[\p{IsLatin}&&[^a-e]]+', 0), regexp_extract_all(s, r'[^\S\h]|\p{Punct}', 0) FROM lines
--> array<string>, array<string>, array<string>, array<string>, array<string>
--> ["[COLE]", "[ÉCOLE]", "[ÉCOLE_9, 5]", "[ÉCOLE]", "[_, $, .]"]
--> ["[]", "[]", "[]", "[]", "[]"]
--> ["[aa, bb, cd]", "[aa, bb, cd]", "[aa, bb, cd]", "[]", "[\u000b]"]
--> ["[caf, au, lait]", "[café, au, lait]", "[café, au, lait]", "[fé, u, l, it]", "[\n]"]
--> ["[id, id]", "[id, id]", "[id, 12, id, 345]", "[i, i]", "[=, ,, =]"]
--> ["[one, two, THREE]", "[one, two, THREE]", "[one, two, THREE]", "[on, two, THREE]", "[\r, \n, \r]"]
--> [null, null, null, null, null]

SELECT regexp_extract(s, r'(\d)(\d\d)?', 2), regexp_extract(s, r'(?<=id=)(\d+)(?!\d|,)'), regexp_extract(s, r'(\w)\1', 0), regexp_extract(s, r'(?<c>.)\k<c>'), regexp_extract(s, r'\d++5|(?>a|aa) |(\w)', 1), regexp_extract(s, r'(?x) \Q$5.\E # price', 0), regexp_extract(s, 'z', 4) FROM lines
--> string, string, string, string, string, string, string
--> ["", "", "", "", "", "", ""]
--> ["", "", "", "", "C", "$5.", ""]
--> ["", "", "", "", "c", "", ""]
--> ["", "", "EE", "E", "o", "", ""]
--> ["", "", "aa", "a", "a", "", ""]
--> ["", "345", "", "", "i", "", ""]
--> [null, null, null, null, null, null, null]

SELECT regexp_count(s, r'\d'), regexp_count(s, 'a*'), regexp_count(s, r'\R'), regexp_substr(s, r'\d{3}'), regexp_substr(s, 'z*'), regexp_instr(s, '[A-Z]'), regexp_extract_all(s, r'(\d)(,)?', 2) FROM lines
--> int, int, int, string, string, int, array<string>
--> ["0", "1", "0", null, null, "0", "[]"]
--> ["0", "14", "1", null, null, "0", "[]"]
--> ["0", "15", "2", null, null, "10", "[]"]
--> ["0", "8", "1", null, null, "0", "[]"]
--> ["2", "12", "0", null, null, "2", "[, ]"]
--> ["5", "14", "0", "345", null, "0", "[, ,, , , ]"]
--> [null, null, null, null, null, null, null]

SELECT regexp_replace(s, r'(\w+)=(\d+)', r'$2\$\\$10'), regexp_replace(s, r'(?<n>\d)', concat('<$', '{n}>')), regexp_replace(s, 'a*', '-'), regexp_replace(s, '$', '!'), regexp_replace(s, r'\b', '|'), regexp_replace(s, '^.', '_', 4), regexp_replace(s, 'z', '$'), regexp_replace(s, 'a', 'b', NULL) FROM lines
--> string, string, string, string, string, string, string, string
--> ["", "", "-", "!", "", "", "", null]
--> ["12$\\id0, 345$\\id0", "id=<1><2>, id=<3><4><5>", "-i-d-=-1-2-,- -i-d-=-3-4-5-", "id=12, id=345!", "|id|=|12|, |id|=|345|", "id=_2, id=345", "id=12, id=345", null]
--> ["aa bb\u000bcd", "aa bb\u000bcd", "-- -b-b-\u000b-c-d-", "aa bb\u000bcd!", "|aa| |bb|\u000b|cd|", "aa _b\u000bcd", "aa bb\u000bcd", null]
--> ["café au lait\n", "café au lait\n", "-c--f-é- --u- -l--i-t-\n-", "café au lait!\n!", "|café| |au| |lait|\n", "caf_ au lait\n", "café au lait\n", null]
--> ["one\r\ntwo\rTHREE", "one\r\ntwo\rTHREE", "-o-n-e-\r-\n-t-w-o-\r-T-H-R-E-E-", "one\r\ntwo\rTHREE!", "|one|\r\n|two|\r|THREE|", "one\r\ntwo\rTHREE", "one\r\ntwo\rTHREE", null]
--> ["ÉCOLE_9 $5.", "ÉCOLE_<9> $<5>.", "-É-C-O-L-E-_-9- -$-5-.-", "ÉCOLE_9 $5.!", "|ÉCOLE_9| $|5|.", "ÉCO_E_9 $5.", "ÉCOLE_9 $5.", null]
--> [null, null, null, null, null, null, null, null]

SELECT split(s, r'\s+'), split(s, ', '), split(s, r'\W', 2), split(s, '(?=[A-Z])'), split(s, 'a*'), split(s, ''), split(s, '', 3), split(s, r'\b') FROM lines
--> array<string>, array<string>, array<string>, array<string>, array<string>, array<string>, array<string>, array<string>
--> ["[]", "[]", "[]", "[]", "[]", "[]", "[]", "[]"]
--> ["[aa, bb, cd]", "[aa bb\u000bcd]", "[aa, bb\u000bcd]", "[aa bb\u000bcd]", "[, ,  , b, b, \u000b, c, d, ]", "[a, a,  , b, b, \u000b, c, d]", "[a, a,  bb\u000bcd]", "[aa,  , bb, \u000b, cd, ]"]
--> ["[café, au, lait, ]", "[café au lait\n]", "[caf,  au lait\n]", "[café au lait\n]", "[c, , f, é,  , , u,  , l, , i, t, \n, ]", "[c, a, f, é,  , a, u,  , l, a, i, t, \n]", "[c, a, fé au lait\n]", "[café,  , au,  , lait, \n]"]
--> ["[id=12,, id=345]", "[id=12, id=345]", "[id, 12, id=345]", "[id=12, id=345]", "[i, d, =, 1, 2, ,,  , i, d, =, 3, 4, 5, ]", "[i, d, =, 1, 2, ,,  , i, d, =, 3, 4, 5]", "[i, d, =12, id=345]", "[id, =, 12, , , id, =, 345, ]"]
--> ["[one, two, THREE]", "[one\r\ntwo\rTHREE]", "[one, \ntwo\rTHREE]", "[one\r\ntwo\r, T, H, R, E, E]", "[o, n, e, \r, \n, t, w, o, \r, T, H, R, E, E, ]", "[o, n, e, \r, \n, t, w, o, \r, T, H, R, E, E]", "[o, n, e\r\ntwo\rTHREE]", "[one, \r\n, two, \r, THREE, ]"]
--> ["[ÉCOLE_9, $5.]", "[ÉCOLE_9 $5.]", "[, COLE_9 $5.]", "[É, C, O, L, E_9 $5.]", "[É, C, O, L, E, _, 9,  , $, 5, ., ]", "[É, C, O, L, E, _, 9,  , $, 5, .]", "[É, C, OLE_9 $5.]", "[ÉCOLE_9,  $, 5, .]"]
--> [null, null, null, null, null, null, null, null]

SELECT s RLIKE part, regexp_replace(s, concat('(', part, ')'), concat('$1', i)), regexp_extract(s, '(.)(.)(.)', abs(i) % 4), split(s, part, n), regexp_instr(s, 'x') FROM texts
--> boolean, string, string, array<string>, int
--> ["false", "  straße, ǆem ", "s", "[  straße, ǆem ]", "0"]
--> ["true", "1", "", "[]", "0"]
--> ["true", "aa-9aa-9", "a", "[, , ]", "0"]
--> ["true", "é😀3,😀3x", "😀", "[é, ,, x]", "8"]
--> ["true", "o2ne two2  THREE", "n", "[, ne tw,   THREE]", "0"]
--> ["true", "İ0ZMİ0R ΟΔΟΣ", "İZM", "[, ZM, R ΟΔΟΣ]", "0"]
--> ["true", null, null, null, "0"]
--> [null, null, "tai", null, "0"]
--> [null, null, null, null, null]

SELECT regexp_extract(s, r'\d+') FROM lines
--> error INVALID_PARAMETER_VALUE.REGEX_GROUP_INDEX

SELECT regexp_replace(s, r'\d', '$2') FROM lines
--> error INVALID_REGEXP_REPLACE

SELECT regexp_replace(s, r'\d', '$') FROM lines
--> error INVALID_REGEXP_REPLACE

SELECT regexp_replace(s, 'a', 'b', 0) FROM lines
--> error DATATYPE_MISMATCH.VALUE_OUT_OF_RANGE

SELECT s RLIKE '(a' FROM lines
--> error INVALID_PARAMETER_VALUE.PATTERN

SELECT s RLIKE '(?P<n>a)' FROM lines
--> error INVALID_PARAMETER_VALUE.PATTERN

SELECT s RLIKE concat('[', s) FROM lines
--> error INVALID_PARAMETER_VALUE.PATTERN

-- refused
SELECT s RLIKE r'(a)?\1' FROM lines
--> boolean
--> ["false"]
--> ["false"]
--> ["false"]
--> ["false"]
--> ["false"]
--> ["true"]
--> [null]

-- refused
SELECT s RLIKE r'(?i)(a)\1' FROM lines
--> boolean
--> ["false"]
--> ["false"]
--> ["false"]
--> ["false"]
--> ["false"]
--> ["true"]
--> [null]

-- refused
SELECT regexp_extract(s, '(?:(a)|u)+(?= )') FROM lines
--> string
--> [""]
--> [""]
--> [""]
--> [""]
--> ["a"]
--> ["a"]
--> [null]

-- refused
SELECT s RLIKE r'\p{InGreek}' FROM lines
--> boolean
--> ["false"]
--> ["false"]
--> ["false"]
--> ["false"]
--> ["false"]
--> ["false"]
--> [null]

SELECT base64(s), base64(repeat(s, 9)), unbase64(base64(repeat(s, 9))), encode(s, 'UTF-8'), encode(s, 'utf-16'), encode(s, 'UTF-16LE'), encode(s, 'UTF-32'), to_binary(s, 'utf-8') FROM texts
--> string, string, binary, binary, binary, binary, binary, binary
--> ["", "", "", "", "", "", "", ""]
--> ["ICBzdHJhw59lLCDHhmVtIA==", "ICBzdHJhw59lLCDHhmVtICAgc3RyYcOfZSwgx4ZlbSAgIHN0cmHDn2UsIMeGZW0gICBzdHJhw59l\r\nLCDHhmVtICAgc3RyYcOfZSwgx4ZlbSAgIHN0cmHDn2UsIMeGZW0gICBzdHJhw59lLCDHhmVtICAg\r\nc3RyYcOfZSwgx4ZlbSAgIHN0cmHDn2UsIMeGZW0g", "202073747261C39F652C20C786656D20202073747261C39F652C20C786656D20202073747261C39F652C20C786656D20202073747261C39F652C20C786656D20202073747261C39F652C20C786656D20202073747261C39F652C20C786656D20202073747261C39F652C20C786656D20202073747261C39F652C20C786656D20202073747261C39F652C20C786656D20", "202073747261C39F652C20C786656D20", "FEFF00200020007300740072006100DF0065002C002001C60065006D0020", "200020007300740072006100DF0065002C002000C60165006D002000", "000000200000002000000073000000740000007200000061000000DF000000650000002C00000020000001C6000000650000006D00000020", "202073747261C39F652C20C786656D20"]
--> ["YSxiLCxj", "YSxiLCxjYSxiLCxjYSxiLCxjYSxiLCxjYSxiLCxjYSxiLCxjYSxiLCxjYSxiLCxjYSxiLCxj", "612C622C2C63612C622C2C63612C622C2C63612C622C2C63612C622C2C63612C622C2C63612C622C2C63612C622C2C63612C622C2C63", "612C622C2C63", "FEFF0061002C0062002C002C0063", "61002C0062002C002C006300", "000000610000002C000000620000002C0000002C00000063", "612C622C2C63"]
--> ["YWFhYQ==", "YWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFh", "616161616161616161616161616161616161616161616161616161616161616161616161", "61616161", "FEFF0061006100610061", "6100610061006100", "00000061000000610000006100000061", "61616161"]
--> ["ZcyB8J+YgCzwn5iAeA==", "ZcyB8J+YgCzwn5iAeGXMgfCfmIAs8J+YgHhlzIHwn5iALPCfmIB4ZcyB8J+YgCzwn5iAeGXMgfCf\r\nmIAs8J+YgHhlzIHwn5iALPCfmIB4ZcyB8J+YgCzwn5iAeGXMgfCfmIAs8J+YgHhlzIHwn5iALPCf\r\nmIB4", "65CC81F09F98802CF09F98807865CC81F09F98802CF09F98807865CC81F09F98802CF09F98807865CC81F09F98802CF09F98807865CC81F09F98802CF09F98807865CC81F09F98802CF09F98807865CC81F09F98802CF09F98807865CC81F09F98802CF09F98807865CC81F09F98802CF09F988078", "65CC81F09F98802CF09F988078", "FEFF00650301D83DDE00002CD83DDE000078", "650001033DD800DE2C003DD800DE7800", "00000065000003010001F6000000002C0001F60000000078", "65CC81F09F98802CF09F988078"]
--> ["b25lIHR3byAgVEhSRUU=", "b25lIHR3byAgVEhSRUVvbmUgdHdvICBUSFJFRW9uZSB0d28gIFRIUkVFb25lIHR3byAgVEhSRUVv\r\nbmUgdHdvICBUSFJFRW9uZSB0d28gIFRIUkVFb25lIHR3byAgVEhSRUVvbmUgdHdvICBUSFJFRW9u\r\nZSB0d28gIFRIUkVF", "6F6E652074776F202054485245456F6E652074776F202054485245456F6E652074776F202054485245456F6E652074776F202054485245456F6E652074776F202054485245456F6E652074776F202054485245456F6E652074776F202054485245456F6E652074776F202054485245456F6E652074776F20205448524545", "6F6E652074776F20205448524545", "FEFF006F006E0065002000740077006F0020002000540048005200450045", "6F006E0065002000740077006F002000200054004800520045004500", "0000006F0000006E000000650000002000000074000000770000006F00000020000000200000005400000048000000520000004500000045", "6F6E652074776F20205448524545"]
--> ["dGFpbA==", "dGFpbHRhaWx0YWlsdGFpbHRhaWx0YWlsdGFpbHRhaWx0YWls", "7461696C7461696C7461696C7461696C7461696C7461696C7461696C7461696C7461696C", "7461696C", "FEFF007400610069006C", "7400610069006C00", "0000007400000061000000690000006C", "7461696C"]
--> ["xLBaTcSwUiDOn86Uzp/Oow==", "xLBaTcSwUiDOn86Uzp/Oo8SwWk3EsFIgzp/OlM6fzqPEsFpNxLBSIM6fzpTOn86jxLBaTcSwUiDO\r\nn86Uzp/Oo8SwWk3EsFIgzp/OlM6fzqPEsFpNxLBSIM6fzpTOn86jxLBaTcSwUiDOn86Uzp/Oo8Sw\r\nWk3EsFIgzp/OlM6fzqPEsFpNxLBSIM6fzpTOn86j", "C4B05A4DC4B05220CE9FCE94CE9FCEA3C4B05A4DC4B05220CE9FCE94CE9FCEA3C4B05A4DC4B05220CE9FCE94CE9FCEA3C4B05A4DC4B05220CE9FCE94CE9FCEA3C4B05A4DC4B05220CE9FCE94CE9FCEA3C4B05A4DC4B05220CE9FCE94CE9FCEA3C4B05A4DC4B05220CE9FCE94CE9FCEA3C4B05A4DC4B05220CE9FCE94CE9FCEA3C4B05A4DC4B05220CE9FCE94CE9FCEA3", "C4B05A4DC4B05220CE9FCE94CE9FCEA3", "FEFF0130005A004D013000520020039F0394039F03A3", "30015A004D003001520020009F0394039F03A303", "000001300000005A0000004D0000013000000052000000200000039F000003940000039F000003A3", "C4B05A4DC4B05220CE9FCE94CE9FCEA3"]
--> [null, null, null, null, null, null, null, null]

SELECT decode(b, c), encode(decode(b, c), c) FROM VALUES (X'E9', 'iso-8859-1'), (X'41', 'US-ASCII'), (X'FFFE3DD800DE', 'UTF-16'), (X'00E9', 'UTF-16BE'), (X'0001F600', 'utf-32'), (X'C3A9', 'utf-8'), (X'41', NULL) AS t(b, c)
--> string, binary
--> ["A", "41"]
--> ["é", "00E9"]
--> ["é", "C3A9"]
--> ["é", "E9"]
--> ["😀", "0001F600"]
--> ["😀", "FEFFD83DDE00"]
--> [null, null]

SELECT encode(s, 'ISO-8859-1') FROM texts
--> error MALFORMED_CHARACTER_CODING

SELECT decode(b, 'UTF-8') FROM bytes
--> error MALFORMED_CHARACTER_CODING

SELECT encode(s, 'ebcdic') FROM texts
--> error INVALID_PARAMETER_VALUE.CHARSET

SELECT decode(i, 1, 'one', NULL, 'none', s), decode(part, 'o', 1, ',', 2.5, 0), decode(n, 3, s) FROM texts
--> string, decimal(11,1), string
--> ["  straße, ǆem ", "0.0", null]
--> ["aaaa", "0.0", null]
--> ["é😀,😀x", "0.0", null]
--> ["none", "2.5", null]
--> ["one two  THREE", "1.0", "one two  THREE"]
--> ["one", "0.0", null]
--> ["one", "0.0", null]
--> ["tail", "0.0", null]
--> ["İZMİR ΟΔΟΣ", "0.0", null]

SELECT is_valid_utf8(b), is_valid_utf8(CAST(b AS STRING)), is_valid_utf8(i), make_valid_utf8(b), try_validate_utf8(b), validate_utf8(n) FROM bytes
--> boolean, boolean, boolean, string, string, string
--> ["false", "false", "true", "\u0000�\u0010 ", null, "6"]
--> ["false", "false", "true", "\u000f�", null, "1"]
--> ["true", "true", "true", "", "", "3"]
--> ["true", "true", "true", "aé", "aé", "4"]
--> [null, null, "true", null, null, "0"]

SELECT validate_utf8(b) FROM bytes
--> error INVALID_UTF8_STRING

SELECT try_to_binary(s), try_to_binary(s, 'BASE64'), try_to_binary(s, 'rot13'), to_binary(s, NULL) FROM VALUES ('abc'), ('Zm 8='), ('Zg='), ('Z'), ('Z!g'), (''), (NULL) AS t(s)
--> binary, binary, binary, binary
--> ["", "", null, null]
--> ["0ABC", "69B7", null, null]
--> [null, "666F", null, null]
--> [null, null, null, null]
--> [null, null, null, null]
--> [null, null, null, null]
--> [null, null, null, null]

SELECT unbase64('Z!g'), unbase64('Zm8=\n'), to_binary('f0F'), to_binary('Zg', 'base64')
--> binary, binary, binary, binary
--> ["66", "666F", "0F0F", "66"]

SELECT unbase64('Zg==Zg==')
--> error IllegalArgumentException

SELECT to_binary(s) FROM texts
--> error CONVERSION_INVALID_INPUT

SELECT to_binary('00', 'rot13')
--> error DATATYPE_MISMATCH.INVALID_ARG_VALUE

SELECT aes_encrypt(s, 'sixteen byte key', 'ecb'), aes_encrypt(s, repeat('k', 24), 'CBC', 'PKCS', repeat('v', 16)), aes_encrypt(s, repeat('k', 32), 'GCM', 'NONE', repeat('v', 12), part) FROM texts
--> binary, binary, binary
--> ["03493EF7E299A652376B9C1D9799725932034F5B56D7C3E0BB8D0464209E3732", "76767676767676767676767676767676F0EB051274D6C3D6A77D282357E6F0A03E7F2615F13CE06315DA2ADDB9BDAD12", "767676767676767676767676E17DFACD27AD04DD945BD385382D93497E933288EC6A9CD5C35F0C8A204B0D92"]
--> ["32034F5B56D7C3E0BB8D0464209E3732", "76767676767676767676767676767676A8F30F672A02807AAD3CC9B04FE55E09", "767676767676767676767676233F2B5120941C3C343EDBDD9C16A335"]
--> ["5FD815B4A6D63B18720871BE51F50EFF", "76767676767676767676767676767676317EFDF172A978496B9F45FC2E6B4490", "76767676767676767676767644ACC1E175083B82F98E09F8FA4418F759842655"]
--> ["A497C0AC0AE393B906D31714D39DE31E32034F5B56D7C3E0BB8D0464209E3732", "767676767676767676767676767676761F1217DFC308C444297E70C8F9EB9ED89DDB2AB3952541ECE6C697DCC7AF5391", "76767676767676767676767605EDD3F4917C95623FE83DD670D730CA5982515C4130952B6454FF36FDE4ED45"]
--> ["D66A646DEFA8115A66AD98D9C9EB5B45", "76767676767676767676767676767676F10965033BB745ED3B7D9598C15EA08F", "76767676767676767676767644E1C2ACCF7EAD205B90B077BF2D4D635244D01D4DC7"]
--> ["D983F3C5184E83A5AC0B8BA1ECAA46EA", "767676767676767676767676767676765BEAF32482F84AB1FA3B4B63F4B58DE8", "767676767676767676767676400121707C85D6D1AA5B85918E9866DB3F2128E07F7F533DB4CA52AE91"]
--> ["EDA0BB932F25C6254C868E92D88A5679", "76767676767676767676767676767676D1C12EA42ED15AE87450990C7F9991A8", "7676767676767676767676764AA3C5A0976A39DD7A905543B3F775F428EA8E6447FEB12C9D6426DE36E9"]
--> ["F9DB9B4C3D1A75EBC93197E571709973", "76767676767676767676767676767676C8C9CF0A5A36C2E5C18B819EB46113A6", null]
--> [null, null, null]

SELECT aes_decrypt(aes_encrypt(b, k), k), aes_decrypt(aes_encrypt(b, k, 'CBC'), k, 'CBC'), try_aes_decrypt(aes_encrypt(b, k, 'GCM', 'DEFAULT', '', part), k), try_aes_decrypt(b, k, 'ECB') FROM bytes, VALUES ('SIXTEEN BYTE KEY') AS keys(k)
--> binary, binary, binary, binary
--> ["", "", "", ""]
--> ["00FF1020", "00FF1020", null, null]
--> ["0FF1", "0FF1", null, null]
--> ["61C3A9", "61C3A9", null, null]
--> [null, null, null, null]

SELECT aes_encrypt(s, 'short') FROM texts
--> error INVALID_PARAMETER_VALUE.AES_KEY_LENGTH

SELECT aes_encrypt(s, 'sixteen byte key', 'CBC', 'NONE') FROM texts
--> error UNSUPPORTED_FEATURE.AES_MODE

SELECT aes_encrypt(s, 'sixteen byte key', 'GCM', 'NONE', 'iv') FROM texts
--> error INVALID_PARAMETER_VALUE.AES_IV_LENGTH

SELECT aes_decrypt(aes_encrypt(s, 'sixteen byte key'), 'another long key') FROM texts
--> error INVALID_PARAMETER_VALUE.AES_CRYPTO_ERROR

SELECT format_number(m, 2), format_number(m, 0), format_number(x, 2), format_number(x, 20), format_number(float(m), 6), format_number(int(m), 1), format_number(1.5, int(m) % 5), format_number(9223372036854775807, 0) FROM amounts
--> string, string, string, string, string, string, string, string
--> ["-100,000.00", "-100,000", "1,500,000,000,000,000,000,000.00", "1,500,000,000,000,000,000,000.00000000000000000000", "-100,000.000000", "-99,999.0", null, "9,223,372,036,854,775,807"]
--> ["-2.68", "-3", "2.67", "2.67500000000000000000", "-2.675000", "-2.0", null, "9,223,372,036,854,775,807"]
--> ["0.00", "0", "0.00", "0.00000000000000000000", "0.000000", "0.0", "2", "9,223,372,036,854,775,807"]
--> ["0.04", "0", "-∞", "-∞", "0.045000", "0.0", "2", "9,223,372,036,854,775,807"]
--> ["0.50", "0", "-0.00", "-0.00000000000000000000", "0.500000", "0.0", "2", "9,223,372,036,854,775,807"]
--> ["1,234.50", "1,235", "0.12", "0.12500000000000000000", "1,234.505005", "1,234.0", "1.5000", "9,223,372,036,854,775,807"]
--> ["12.00", "12", "NaN", "NaN", "12.000000", "12.0", "1.50", "9,223,372,036,854,775,807"]
--> ["7.10", "7", "0.00", "0.00010050000000000000", "7.100000", "7.0", "1.50", "9,223,372,036,854,775,807"]
--> [null, null, null, null, null, null, null, "9,223,372,036,854,775,807"]

SELECT format_number(m, '#.##'), format_number(m, '$#,##0.00;($#)'), format_number(m, '000.#%'), format_number(x, '0.00E0'), format_number(m, '##0.#E00'), format_number(m, '\'#\'.00'), format_number(m, '') FROM amounts
--> string, string, string, string, string, string, string
--> ["-100000", "($100,000.00)", "-9999999.9%", "1.50E21", "-100E03", "-#100000.00", "-100,000"]
--> ["-2.68", "($2.68)", "-267.5%", "2.67E0", "-2.675E00", "-#2.68", "-3"]
--> ["0", "$0.00", "000%", "0.00E0", "0E00", "#.00", "0"]
--> ["0.04", "$0.04", "004.5%", "-∞", "45E-03", "#.04", "0"]
--> ["0.5", "$0.50", "050%", "-0.00E0", "500E-03", "#.50", "0"]
--> ["12", "$12.00", "1200%", "NaN", "12E00", "#12.00", "12"]
--> ["1234.5", "$1,234.50", "123450.5%", "1.25E-1", "1.235E03", "#1234.50", "1,235"]
--> ["7.1", "$7.10", "710%", "1.01E-4", "7.1E00", "#7.10", "7"]
--> [null, null, null, null, null, null, null]

SELECT format_number(m, '0.0.0') FROM amounts
--> error IllegalArgumentException

SELECT format_string('%s|%-6s|%3.1S|%b|%2$s|%<s|%%%n', s, part, s, i), printf('%d|%+05d|%(d|%x|%#o|%,d|%c', i, i, i, i, tinyint(i), i * 1000000000L, n + 97), format_string(part) FROM texts
--> string, string, string
--> ["  straße, ǆem | ,    |   |true| ,| ,|%\n", "-3|-0003|(3)|fffffffd|0375|-3,000,000,000|c", " ,"]
--> ["a,b,,c|,     |  A|false|,|,|%\n", "null| null|null|null|null|null|null", ","]
--> ["aaaa|aa    |  A|true|aa|aa|%\n", "-9|-0009|(9)|fffffff7|0367|-9,000,000,000|h", "aa"]
--> ["é😀,😀x|😀    |  E|true|😀|😀|%\n", "3|+0003|3|3|03|3,000,000,000|`", "😀"]
--> ["null|x     |  N|true|x|x|%\n", "1|+0001|1|1|01|1,000,000,000|c", "x"]
--> ["one two  THREE|o     |  O|true|o|o|%\n", "2|+0002|2|2|02|2,000,000,000|d", "o"]
--> ["tail|null  |  T|true|null|null|%\n", "20|+0020|20|14|024|20,000,000,000|g", null]
--> ["|      |   |true|||%\n", "1|+0001|1|1|01|1,000,000,000|b", ""]
--> ["İZMİR ΟΔΟΣ|İ     |  İ|true|İ|İ|%\n", "0|+0000|0|0|00|0|a", "İ"]

SELECT format_string('%s %s %.2f %,015.1f %e %.3G %(.0f', m, x, x, x, x, x, double(m)), format_string('%s %s %s %s', float(m), m > 0, DATE '1970-01-03', 0.00000012) FROM amounts
--> string, string
--> ["-2.675 2.675 2.68 0000000000002.7 2.675000e+00 2.68 (3)", "-2.675 false 2 1.2E-7"]
--> ["-99999.999 1.5E21 1500000000000000000000.00 1,500,000,000,000,000,000,000.0 1.500000e+21 1.50E+21 (100000)", "-100000.0 false 2 1.2E-7"]
--> ["0.000 0.0 0.00 0000000000000.0 0.000000e+00 0.00 0", "0.0 false 2 1.2E-7"]
--> ["0.045 -Infinity -Infinity       -Infinity -Infinity -INFINITY 0", "0.045 true 2 1.2E-7"]
--> ["0.500 -0.0 -0.00 -000000000000.0 -0.000000e+00 -0.00 1", "0.5 true 2 1.2E-7"]
--> ["12.000 NaN NaN             NaN NaN NAN 12", "12.0 true 2 1.2E-7"]
--> ["1234.505 0.125 0.13 0000000000000.1 1.250000e-01 0.125 1235", "1234.505 true 2 1.2E-7"]
--> ["7.100 1.005E-4 0.00 0000000000000.0 1.005000e-04 0.000101 7", "7.1 true 2 1.2E-7"]
--> ["null null nu               n null NUL ", "null null 2 1.2E-7"]

SELECT format_string('%d', x) FROM amounts
--> error IllegalArgumentException

SELECT format_string('%s %s', m) FROM amounts
--> error IllegalArgumentException

SELECT format_string('%0$s', m) FROM amounts
--> error INVALID_PARAMETER_VALUE.ZERO_INDEX

SELECT format_string('%-d', i) FROM texts
--> error IllegalArgumentException

-- refused
SELECT format_string('%tY', 0L)
--> string
--> ["1970"]

SELECT to_char(m, '99,999.999'), to_char(m, 'S0000.9'), to_char(m, '$99G999D000PR'), to_varchar(m, 'MI99999.999'), to_char(m, '99.mi'), to_char(m, '.999S'), to_char(double(m), 'S9,999.999'), to_char(m, NULL) FROM amounts
--> string, string, string, string, string, string, string, string
--> ["     0.000", "+0000.0", "$     0.000  ", "     0.000", " 0  ", ".000+", "     +.000", null]
--> ["     0.045", "+####.#", "$     0.045  ", "     0.045", "##  ", ".045+", "     +.045", null]
--> ["     0.500", "+0000.5", "$     0.500  ", "     0.500", "##  ", ".500+", "     +.500", null]
--> ["     2.675", "-####.#", "<$     2.675>", "    -2.675", "##- ", ".###-", "    -2.675", null]
--> ["     7.100", "+0007.1", "$     7.100  ", "     7.100", "##  ", ".###+", "    +7.100", null]
--> ["    12.000", "+0012.0", "$    12.000  ", "    12.000", "12  ", ".###+", "   +12.000", null]
--> [" 1,234.505", "+####.#", "$ 1,234.505  ", "  1234.505", "##  ", ".###+", "+1,234.505", null]
--> ["99,999.999", "-####.#", "<$99,999.999>", "-99999.999", "##- ", ".###-", "-# ###.###", null]
--> [null, null, null, null, null, null, null, null]

SELECT to_char(hired, 'd MMM yyyy'), to_varchar(binary(name), 'hex'), to_char(binary(name), 'Base64'), to_char(binary(name), 'utf-8') FROM staff
--> string, string, string, string
--> ["1 Mar 2019", "416461", "QWRh", "Ada"]
--> ["15 Jul 2023", "466C6F", "Rmxv", "Flo"]
--> ["29 Feb 2020", "426F", "Qm8=", "Bo"]
--> ["31 Dec 2021", "4379", "Q3k=", "Cy"]
--> ["4 Jan 2021", "4469", "RGk=", "Di"]
--> [null, "457665", "RXZl", "Eve"]

SELECT to_char(m, '9$') FROM amounts
--> error INVALID_FORMAT.CUR_MUST_BEFORE_DIGIT

SELECT to_char(b, 'octal') FROM bytes
--> error INVALID_PARAMETER_VALUE.BINARY_FORMAT

SELECT try_to_number(s, '9,999.99'), try_to_number(s, '000'), try_to_number(s, 'S$999.9'), try_to_number(s, '999PR'), try_to_number(s, '9G999D9MI'), to_number(s, NULL) FROM VALUES ('1,234.5'), ('1234'), ('012'), (' 1 2'), ('-$7.5'), ('<12>'), ('<12'), ('3.5-'), ('.25'), ('1.234'), ('x'), (NULL) AS t(s)
--> decimal(6,2), decimal(3,0), decimal(4,1), decimal(3,0), decimal(5,1), decimal(10,0)
--> ["0.25", null, null, null, null, null]
--> ["12.00", "12", null, "12", "12.0", null]
--> ["12.00", null, null, "12", "12.0", null]
--> ["1234.50", null, null, null, "1234.5", null]
--> [null, null, "-7.5", null, null, null]
--> [null, null, null, "-12", null, null]
--> [null, null, null, null, "-3.5", null]
--> [null, null, null, null, null, null]
--> [null, null, null, null, null, null]
--> [null, null, null, null, null, null]
--> [null, null, null, null, null, null]
--> [null, null, null, null, null, null]

SELECT to_number('-12345678901234567890.123456789', 'MI99999999999999999999.999999999')
--> decimal(29,9)
--> ["-12345678901234567890.123456789"]

SELECT to_number(s, '999') FROM texts
--> error INVALID_FORMAT.MISMATCH_INPUT

SELECT try_to_number(s, '9,,9') FROM texts
--> error INVALID_FORMAT.CONT_THOUSANDS_SEPS

SELECT try_parse_url(u, 'PROTOCOL'), try_parse_url(u, 'AUTHORITY'), try_parse_url(u, 'USERINFO'), try_parse_url(u, 'HOST'), try_parse_url(u, 'PATH'), try_parse_url(u, 'FILE'), try_parse_url(u, 'REF'), try_parse_url(u, 'QUERY'), try_parse_url(u, 'host') FROM urls
--> string, string, string, string, string, string, string, string, string
--> ["file", null, null, null, "/tmp/x", "/tmp/x", null, null, null]
--> ["http", "1.2.3.400", null, null, "", "", null, null, null]
--> ["http", "[::1]:80", null, "[::1]", "", "?k=é", null, "k=é", null]
--> ["http", "under_score.org", null, null, "/x", "/x", null, null, null]
--> ["https", "me:pw@Example.org:8080", "me:pw", "Example.org", "/a%20b/", "/a%20b/?k=1&key=&z=3", "top", "k=1&key=&z=3", null]
--> ["mailto", null, null, null, null, null, null, null, null]
--> [null, null, null, null, "", "", null, null, null]
--> [null, null, null, null, "../up", "../up?k=a=b", null, "k=a=b", null]
--> [null, null, null, null, null, null, null, null, null]
--> [null, null, null, null, null, null, null, null, null]
--> [null, null, null, null, null, null, null, null, null]

SELECT parse_url(u, 'QUERY', 'k'), parse_url(u, 'QUERY', 'key'), parse_url(u, 'QUERY', 'k..'), parse_url(u, 'HOST', 'k'), parse_url(u, 'QUERY', NULL) FROM urls WHERE u LIKE '%?%'
--> string, string, string, string, string
--> ["1", "", "", null, null]
--> ["a=b", null, "b", null, null]
--> ["é", null, null, null, null]

SELECT parse_url(u, 'HOST') FROM urls
--> error INVALID_URL

SELECT url_encode(s), url_decode(url_encode(s)), url_encode('*~-_.!+%20'), try_url_decode(concat('a+%C3%A9%C3%', i, n)) FROM texts
--> string, string, string, string
--> ["", "", "*%7E-_.%21%2B%2520", "a é�\u0011"]
--> ["%C4%B0ZM%C4%B0R+%CE%9F%CE%94%CE%9F%CE%A3", "İZMİR ΟΔΟΣ", "*%7E-_.%21%2B%2520", "a é�\u0000"]
--> ["++stra%C3%9Fe%2C+%C7%86em+", "  straße, ǆem ", "*%7E-_.%21%2B%2520", null]
--> ["a%2Cb%2C%2Cc", "a,b,,c", "*%7E-_.%21%2B%2520", null]
--> ["aaaa", "aaaa", "*%7E-_.%21%2B%2520", null]
--> ["e%CC%81%F0%9F%98%80%2C%F0%9F%98%80x", "é😀,😀x", "*%7E-_.%21%2B%2520", null]
--> ["one+two++THREE", "one two  THREE", "*%7E-_.%21%2B%2520", "a é�#"]
--> ["tail", "tail", "*%7E-_.%21%2B%2520", "a é� 6"]
--> [null, null, "*%7E-_.%21%2B%2520", "a é�\u0012"]

SELECT url_decode('100%')
--> error CANNOT_DECODE_URL

SELECT split(s, '=', 1), split(s, '=', 2), split(s, '==', 3) FROM VALUES 'a=b==c=', '', '=', 'a', NULL, '=====' t(s)
--> array<string>, array<string>, array<string>
--> ["[=====]", "[, ====]", "[, , =]"]
--> ["[=]", "[, ]", "[=]"]
--> ["[]", "[]", "[]"]
--> ["[a=b==c=]", "[a, b==c=]", "[a=b, c=]"]
--> ["[a]", "[a]", "[a]"]
--> [null, null, null]
