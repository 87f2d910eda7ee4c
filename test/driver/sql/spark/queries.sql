-- Names and literals
SELECT 1, 3000000000, 12345678901234567890, 1.50, .5, 1e2, 2Y, 3S, 4L, 1.5F, 2D, 1e2BD, -2147483648, 0.001
--> int, bigint, decimal(20,0), decimal(3,2), decimal(1,1), double, tinyint, smallint, bigint, float, double, decimal(3,0), int, decimal(3,3)
--> ["1", "3000000000", "12345678901234567890", "1.50", "0.5", "100.0", "2", "3", "4", "1.5", "2.0", "100", "-2147483648", "0.001"]

SELECT 'it\'s', "say ""hi""", 'a' 'b', r'\d', '\u00e9\t|\101|\%|\q', X'1F0', 'a''b'
--> string, string, string, string, string, binary, string
--> ["it's", "say \"hi\"", "ab", "\\d", "é\t|A|\\%|q", "01F0", "a'b"]

SELECT `name`, s.`dept`, STAFF_ID, /* one /* two */ */ `a.b` -- the rest
FROM (SELECT *, id AS staff_id, 1 AS `a.b` FROM staff) s WHERE id = 1
--> string, string, int, int
--> ["Ada", "eng", "1", "1"]

SELECT 1 + 2 * 3 - 4, 2 * 3 || 4, -2 * -id, 1 | 2 & 3, NOT id = 2 AND true OR false, id BETWEEN 0 AND 1 AND id <> 3, 7 DIV 2 FROM staff WHERE id < 3
--> int, string, int, int, boolean, boolean, bigint
--> ["3", "64", "2", "3", "true", "true", "3"]
--> ["3", "64", "4", "3", "false", "false", "3"]

SELECT id, boss IS NULL, boss IS DISTINCT FROM 1, (boss > 1) IS NOT TRUE, (boss > 1) IS UNKNOWN, boss NOT IN (1, 2), name NOT LIKE ALL ('A%', '%o'), name LIKE ANY ('A%', '%o') FROM staff
--> int, boolean, boolean, boolean, boolean, boolean, boolean, boolean
--> ["1", "true", "true", "true", "true", null, "false", "true"]
--> ["2", "false", "false", "true", "false", "false", "false", "true"]
--> ["3", "false", "false", "true", "false", "false", "true", "false"]
--> ["4", "false", "false", "true", "false", "false", "true", "false"]
--> ["5", "false", "true", "false", "false", "true", "true", "false"]
--> ["6", "false", "true", "false", "false", "true", "false", "true"]

SELECT CASE dept WHEN 'eng' THEN 1 WHEN 'ops' THEN 2.5 END, CASE WHEN pay > 160 THEN name ELSE '-' END, pay::int, try_cast(name AS int) FROM staff
--> decimal(11,1), string, int, int
--> ["1.0", "Ada", "300", null]
--> ["1.0", "Bo", "200", null]
--> ["1.0", "Cy", "200", null]
--> ["2.5", "-", "150", null]
--> ["2.5", "-", null, null]
--> [null, "-", "90", null]

SELECT (id, name).name, (id AS a, boss AS b), array(id, boss)[1], (id, boss) IN ((2, 1), (5, 4)) FROM staff WHERE boss > 0
--> string, struct<a:int,b:int>, int, boolean
--> ["Bo", "{2, 1}", "1", "true"]
--> ["Cy", "{3, 1}", "1", "false"]
--> ["Di", "{4, 1}", "1", "false"]
--> ["Eve", "{5, 4}", "4", "true"]
--> ["Flo", "{6, 4}", "4", "false"]

SELECT * EXCEPT (pay, s.hired), struct(s.*).dept FROM staff s
--> int, string, string, int, string
--> ["1", "Ada", "eng", null, "eng"]
--> ["2", "Bo", "eng", "1", "eng"]
--> ["3", "Cy", "eng", "1", "eng"]
--> ["4", "Di", "ops", "1", "ops"]
--> ["5", "Eve", "ops", "4", "ops"]
--> ["6", "Flo", null, "4", null]

SELECT pay * 2 AS twice, twice + 1 AS more, id + 10 AS id, id AS same FROM staff
--> decimal(7,2), decimal(8,2), int, int
--> ["180.00", "181.00", "16", "6"]
--> ["300.50", "301.50", "14", "4"]
--> ["400.00", "401.00", "12", "2"]
--> ["400.00", "401.00", "13", "3"]
--> ["601.00", "602.00", "11", "1"]
--> [null, null, "15", "5"]

SELECT id AS left, name AS order, dept day, boss value FROM staff
--> int, string, string, int
--> ["1", "Ada", "eng", null]
--> ["2", "Bo", "eng", "1"]
--> ["3", "Cy", "eng", "1"]
--> ["4", "Di", "ops", "1"]
--> ["5", "Eve", "ops", "4"]
--> ["6", "Flo", null, "4"]

SELECT nothing FROM staff
--> error UNRESOLVED_COLUMN.WITH_SUGGESTION

SELECT id FROM staff a, staff b
--> error AMBIGUOUS_REFERENCE

SELECT staff.id FROM (SELECT * FROM staff)
--> error UNRESOLVED_COLUMN.WITH_SUGGESTION

SELECT name FROM (SELECT name FROM staff) WHERE id = 1
--> error UNRESOLVED_COLUMN.WITH_SUGGESTION

SELECT 128Y
--> error INVALID_NUMERIC_LITERAL_RANGE

-- Joins
SELECT * FROM staff FULL JOIN depts USING (dept)
--> string, int, string, decimal(5,2), int, date, int, array<string>
--> ["eng", "1", "Ada", "300.50", null, "2019-03-01", "3", "[build, test]"]
--> ["eng", "2", "Bo", "200.00", "1", "2020-02-29", "3", "[build, test]"]
--> ["eng", "3", "Cy", "200.00", "1", "2021-12-31", "3", "[build, test]"]
--> ["law", null, null, null, null, null, null, null]
--> ["ops", "4", "Di", "150.25", "1", "2021-01-04", "1", "[]"]
--> ["ops", "5", "Eve", null, "4", null, "1", "[]"]
--> [null, "6", "Flo", "90.00", "4", "2023-07-15", null, null]

SELECT dept, s.dept, d.dept, d.* FROM staff s RIGHT JOIN depts d USING (dept)
--> string, string, string, string, int, array<string>
--> ["eng", "eng", "eng", "eng", "3", "[build, test]"]
--> ["eng", "eng", "eng", "eng", "3", "[build, test]"]
--> ["eng", "eng", "eng", "eng", "3", "[build, test]"]
--> ["law", null, "law", "law", null, null]
--> ["ops", "ops", "ops", "ops", "1", "[]"]
--> ["ops", "ops", "ops", "ops", "1", "[]"]

SELECT * FROM depts NATURAL JOIN (SELECT dept, id FROM staff)
--> string, int, array<string>, int
--> ["eng", "3", "[build, test]", "1"]
--> ["eng", "3", "[build, test]", "2"]
--> ["eng", "3", "[build, test]", "3"]
--> ["ops", "1", "[]", "4"]
--> ["ops", "1", "[]", "5"]

SELECT dept FROM depts d LEFT ANTI JOIN staff s ON s.dept = d.dept
--> string
--> ["law"]

SELECT w.name FROM staff w SEMI JOIN staff u ON u.boss = w.id
--> string
--> ["Ada"]
--> ["Di"]

SELECT a.name, b.name, floor FROM staff a, depts d LEFT JOIN staff b ON b.id = a.boss AND b.dept = d.dept WHERE a.dept = d.dept
--> string, string, int
--> ["Ada", null, "3"]
--> ["Bo", "Ada", "3"]
--> ["Cy", "Ada", "3"]
--> ["Di", null, "1"]
--> ["Eve", "Di", "1"]

SELECT s.name, floor FROM staff s LEFT JOIN (depts d JOIN VALUES (3) v(f) ON f = floor) ON s.dept = d.dept
--> string, int
--> ["Ada", "3"]
--> ["Bo", "3"]
--> ["Cy", "3"]
--> ["Di", null]
--> ["Eve", null]
--> ["Flo", null]

SELECT /*+ BROADCAST(d), MERGE(s) */ s.name, floor FROM staff s JOIN depts d ON s.dept = d.dept
--> string, int
--> ["Ada", "3"]
--> ["Bo", "3"]
--> ["Cy", "3"]
--> ["Di", "1"]
--> ["Eve", "1"]

SELECT d.dept, best.name FROM depts d LEFT JOIN LATERAL (SELECT name FROM staff WHERE dept = d.dept ORDER BY pay DESC, id LIMIT 2) best
--> string, string
--> ["eng", "Ada"]
--> ["eng", "Bo"]
--> ["law", null]
--> ["ops", "Di"]
--> ["ops", "Eve"]

SELECT dept, n, twice FROM depts d, LATERAL (SELECT count(*) AS n FROM staff WHERE dept = d.dept), LATERAL (SELECT n * 2 AS twice)
--> string, bigint, bigint
--> ["eng", "3", "6"]
--> ["law", "0", "0"]
--> ["ops", "2", "4"]

SELECT dept, e.* FROM depts, LATERAL posexplode(duties) e
--> string, int, string
--> ["eng", "0", "build"]
--> ["eng", "1", "test"]

-- Subqueries
SELECT name FROM staff s WHERE pay > (SELECT avg(pay) FROM staff WHERE dept = s.dept)
--> string
--> ["Ada"]

SELECT name, (SELECT count(*) FROM staff WHERE boss = s.id), EXISTS (SELECT 1 FROM depts WHERE dept = s.dept AND floor > 1) FROM staff s
--> string, bigint, boolean
--> ["Ada", "3", "true"]
--> ["Bo", "0", "true"]
--> ["Cy", "0", "true"]
--> ["Di", "2", "false"]
--> ["Eve", "0", "false"]
--> ["Flo", "0", "false"]

SELECT name FROM staff WHERE id NOT IN (SELECT boss FROM staff)
--> string

SELECT name, id IN (SELECT boss FROM staff WHERE boss > 0), (dept, id) IN (SELECT dept, floor FROM depts WHERE floor > 0) FROM staff WHERE dept IS NOT NULL
--> string, boolean, boolean
--> ["Ada", "true", "false"]
--> ["Bo", "false", "false"]
--> ["Cy", "false", "true"]
--> ["Di", "true", "false"]
--> ["Eve", "false", "false"]

SELECT dept FROM staff s GROUP BY dept HAVING EXISTS (SELECT 1 FROM depts WHERE floor = count(s.id))
--> string
--> ["eng"]
--> [null]

SELECT name, pay / (SELECT sum(pay) FROM staff), round(pay / (SELECT max(pay) FROM staff WHERE dept = s.dept), 2) FROM staff s
--> string, decimal(23,18), decimal(8,2)
--> ["Ada", "0.319425989901674196", "1.00"]
--> ["Bo", "0.212596332713260696", "0.67"]
--> ["Cy", "0.212596332713260696", "0.67"]
--> ["Di", "0.159712994950837098", "1.00"]
--> ["Eve", null, null]
--> ["Flo", "0.095668349720967313", null]

SELECT (SELECT id FROM staff)
--> error Py4JJavaError

SELECT (SELECT id, name FROM staff LIMIT 1)
--> error INVALID_SUBQUERY_EXPRESSION.SCALAR_SUBQUERY_RETURN_MORE_THAN_ONE_OUTPUT_COLUMN

SELECT id IN (SELECT boss FROM staff), id NOT IN (SELECT boss FROM staff), NOT (id > 5 OR boss IN (SELECT id FROM staff WHERE id > 1)), (id IN (SELECT boss FROM staff)) IS NULL FROM staff
--> boolean, boolean, boolean, boolean
--> ["false", "false", "false", "false"]
--> ["false", "false", "false", "false"]
--> ["false", "false", "true", "false"]
--> ["false", "false", "true", "false"]
--> ["true", "false", "false", "false"]
--> ["true", "false", "true", "false"]

-- Grouping
SELECT upper(dept) AS d, count(*), count(DISTINCT pay), sum(pay) FILTER (WHERE id > 1) FROM staff GROUP BY d
--> string, bigint, bigint, decimal(15,2)
--> ["ENG", "3", "2", "400.00"]
--> ["OPS", "2", "1", "150.25"]
--> [null, "1", "1", "90.00"]

SELECT id % 2, dept, max(pay) FROM staff GROUP BY 1, 2
--> int, string, decimal(5,2)
--> ["0", "eng", "200.00"]
--> ["0", "ops", "150.25"]
--> ["0", null, "90.00"]
--> ["1", "eng", "300.50"]
--> ["1", "ops", null]

SELECT dept, boss + 1, min(name) FROM staff GROUP BY ALL ORDER BY ALL
--> string, int, string
--> [null, "5", "Flo"]
--> ["eng", null, "Ada"]
--> ["eng", "2", "Bo"]
--> ["ops", "2", "Di"]
--> ["ops", "5", "Eve"]

SELECT 1 + boss, count(*) FROM staff GROUP BY boss + 1
--> int, bigint
--> ["2", "3"]
--> ["5", "2"]
--> [null, "1"]

SELECT sum(id) AS boss FROM staff GROUP BY boss HAVING boss > 1
--> bigint
--> ["11"]

SELECT dept, sum(pay) AS pay FROM staff GROUP BY dept HAVING pay > 100 AND count(*) > 1
--> string, decimal(15,2)
--> ["eng", "700.50"]
--> ["ops", "150.25"]

SELECT dept FROM staff GROUP BY dept ORDER BY max(id) DESC
--> string
--> ["eng"]
--> ["ops"]
--> [null]

SELECT dept, 10 / count(*) FROM staff GROUP BY dept HAVING count(*) > 1
--> string, double
--> ["eng", "3.3333333333333335"]
--> ["ops", "5.0"]

SELECT count(*), sum(pay) FROM staff WHERE false
--> bigint, decimal(15,2)
--> ["0", null]

SELECT 1, count(*) FROM staff WHERE false GROUP BY 1
--> int, bigint

SELECT dept, boss, grouping(boss), grouping_id(), sum(id) FROM staff GROUP BY ROLLUP (dept, boss)
--> string, int, tinyint, bigint, bigint
--> ["eng", "1", "0", "0", "5"]
--> ["eng", null, "0", "0", "1"]
--> ["eng", null, "1", "1", "6"]
--> ["ops", "1", "0", "0", "4"]
--> ["ops", "4", "0", "0", "5"]
--> ["ops", null, "1", "1", "9"]
--> [null, "4", "0", "0", "6"]
--> [null, null, "1", "1", "6"]
--> [null, null, "1", "3", "21"]

SELECT dept, boss, id > 3, count(*) FROM staff GROUP BY dept, CUBE ((boss, id > 3)) HAVING grouping(boss) = 0 OR dept = 'eng'
--> string, int, boolean, bigint
--> ["eng", "1", "false", "2"]
--> ["eng", null, "false", "1"]
--> ["eng", null, null, "3"]
--> ["ops", "1", "true", "1"]
--> ["ops", "4", "true", "1"]
--> [null, "4", "true", "1"]

SELECT dept, boss, grouping(boss), count(*) FROM staff GROUP BY dept, boss GROUPING SETS (dept, (dept), ())
--> string, int, tinyint, bigint
--> ["eng", null, "1", "3"]
--> ["eng", null, "1", "3"]
--> ["ops", null, "1", "2"]
--> ["ops", null, "1", "2"]
--> [null, null, "1", "1"]
--> [null, null, "1", "1"]
--> [null, null, "1", "6"]

SELECT dept, count(*) FROM staff GROUP BY dept WITH CUBE
--> string, bigint
--> ["eng", "3"]
--> ["ops", "2"]
--> [null, "1"]
--> [null, "6"]

SELECT name, count(*) FROM staff GROUP BY dept
--> error MISSING_AGGREGATION

SELECT dept FROM staff WHERE count(*) > 1
--> error INVALID_WHERE_CONDITION

SELECT dept FROM staff GROUP BY 2
--> error GROUP_BY_POS_OUT_OF_RANGE

SELECT grouping(dept) FROM staff GROUP BY dept
--> error UNSUPPORTED_GROUPING_EXPRESSION

-- Windows
SELECT id, rank() OVER w, sum(pay) OVER w, lag(name) OVER (ORDER BY id DESC) FROM staff WINDOW w AS (PARTITION BY dept ORDER BY pay DESC NULLS FIRST)
--> int, int, decimal(15,2), string
--> ["1", "1", "300.50", "Bo"]
--> ["2", "2", "700.50", "Cy"]
--> ["3", "2", "700.50", "Di"]
--> ["4", "2", "150.25", "Eve"]
--> ["5", "1", null, "Flo"]
--> ["6", "1", "90.00", null]

SELECT id, sum(id) OVER (ORDER BY id ROWS BETWEEN 2 PRECEDING AND 1 FOLLOWING), count(*) OVER (ORDER BY pay RANGE 50.5 PRECEDING), count(*) OVER (ORDER BY hired RANGE BETWEEN CURRENT ROW AND INTERVAL 1 YEAR FOLLOWING) FROM staff
--> int, bigint, bigint, bigint
--> ["1", "3", "1", "2"]
--> ["2", "6", "3", "2"]
--> ["3", "10", "3", "1"]
--> ["4", "14", "1", "2"]
--> ["5", "18", "1", "1"]
--> ["6", "15", "1", "1"]

SELECT dept, sum(id), sum(sum(id)) OVER (), rank() OVER (ORDER BY sum(id)) FROM staff GROUP BY dept HAVING sum(id) < 9
--> string, bigint, bigint, int
--> ["eng", "6", "12", "1"]
--> [null, "6", "12", "1"]

SELECT rank() OVER () FROM staff
--> error _LEGACY_ERROR_TEMP_1037

SELECT id FROM staff WHERE rank() OVER (ORDER BY id) = 1
--> error _LEGACY_ERROR_TEMP_1034

SELECT sum(id) OVER (ORDER BY name RANGE 1 PRECEDING) FROM staff
--> error DATATYPE_MISMATCH.SPECIFIED_WINDOW_FRAME_UNACCEPTED_TYPE

-- Order and limits
SELECT name AS id FROM staff ORDER BY id DESC LIMIT 2 OFFSET 1
--> string
--> ["Eve"]
--> ["Di"]

SELECT name FROM staff ORDER BY pay DESC NULLS FIRST, -id LIMIT 1 + 2
--> string
--> ["Eve"]
--> ["Ada"]
--> ["Cy"]

SELECT DISTINCT dept, pay > 160 AS rich FROM staff ORDER BY upper(dept) DESC, 2
--> string, boolean
--> ["eng", "true"]
--> ["ops", "false"]
--> ["ops", null]
--> [null, "false"]

SELECT DISTINCT dept FROM staff ORDER BY id
--> error UNRESOLVED_COLUMN.WITH_SUGGESTION

SELECT id FROM staff LIMIT -1
--> error INVALID_LIMIT_LIKE_EXPRESSION.IS_NEGATIVE

-- Set operations
SELECT dept FROM staff UNION SELECT dept FROM depts ORDER BY 1 DESC LIMIT 3
--> string
--> ["ops"]
--> ["law"]
--> ["eng"]

SELECT boss FROM staff EXCEPT ALL SELECT 1 UNION ALL SELECT 2.5 INTERSECT SELECT 2.5
--> decimal(11,1)
--> ["1.0"]
--> ["1.0"]
--> ["2.5"]
--> ["4.0"]
--> ["4.0"]
--> [null]

(SELECT id FROM staff ORDER BY id LIMIT 2) UNION ALL ((TABLE depts) MINUS SELECT * FROM depts)
--> error NUM_COLUMNS_MISMATCH

((SELECT id FROM staff ORDER BY id LIMIT 2) UNION ALL (VALUES 7, NULL)) ORDER BY id
--> int
--> [null]
--> ["1"]
--> ["2"]
--> ["7"]

-- Common tables
WITH a AS (SELECT dept, sum(pay) AS total FROM staff GROUP BY dept), b(most) AS (SELECT max(total) FROM a) SELECT dept FROM a, b WHERE total = most
--> string
--> ["eng"]

WITH staff AS (SELECT id + 1 AS id FROM staff), t AS (WITH staff AS (SELECT 0 AS id) SELECT * FROM staff) SELECT max(id) FROM staff UNION ALL SELECT * FROM t
--> int
--> ["0"]
--> ["7"]

SELECT name, (WITH team AS (SELECT id FROM staff WHERE boss = s.id) SELECT max(id) FROM team) FROM staff s
--> string, int
--> ["Ada", "4"]
--> ["Bo", null]
--> ["Cy", null]
--> ["Di", "6"]
--> ["Eve", null]
--> ["Flo", null]

WITH r AS (SELECT id, rand() AS x FROM staff) SELECT count(*) FROM r a JOIN r b USING (id) WHERE a.x = b.x
--> bigint
--> ["6"]

WITH RECURSIVE chain(id, path) AS (SELECT id, name FROM staff WHERE boss IS NULL UNION ALL SELECT s.id, path || '/' || name FROM chain c JOIN staff s ON s.boss = c.id) SELECT * FROM chain
--> int, string
--> ["1", "Ada"]
--> ["2", "Ada/Bo"]
--> ["3", "Ada/Cy"]
--> ["4", "Ada/Di"]
--> ["5", "Ada/Di/Eve"]
--> ["6", "Ada/Di/Flo"]

WITH RECURSIVE n(i) MAX RECURSION LEVEL 300 AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 250) SELECT sum(i) FROM n
--> bigint
--> ["31375"]

WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n
--> error Py4JJavaError

-- refused
WITH RECURSIVE r(x) AS (SELECT 0D UNION ALL SELECT rand(1) FROM r) SELECT * FROM r LIMIT 3
--> double
--> ["0.0"]
--> ["0.5311207224659675"]
--> ["0.6363787615254752"]

-- Tables of other kinds
SELECT collect_list(id) FROM range(1, 20, 3, 4)
--> array<bigint>
--> ["[1, 4, 7, 10, 13, 16, 19]"]

SELECT * FROM VALUES (1, 'a'), (2.5, NULL) AS t(x, y)
--> decimal(11,1), string
--> ["1.0", "a"]
--> ["2.5", null]

SELECT id, col FROM range(10, 0, -4), explode(array('x', 'y'))
--> bigint, string
--> ["10", "x"]
--> ["10", "y"]
--> ["2", "x"]
--> ["2", "y"]
--> ["6", "x"]
--> ["6", "y"]

SELECT dept, d.duty, pos, n FROM depts LATERAL VIEW OUTER explode(duties) d AS duty LATERAL VIEW posexplode(array(7, 8)) p AS pos, n WHERE n > 7
--> string, string, int, int
--> ["eng", "build", "1", "8"]
--> ["eng", "test", "1", "8"]
--> ["law", null, "1", "8"]
--> ["ops", null, "1", "8"]

SELECT explode(collection => array(1, 2)), explode(duties) AS duty FROM depts
--> int, string
--> ["1", "build"]
--> ["1", "test"]
--> ["2", "build"]
--> ["2", "test"]

SELECT * FROM (SELECT dept, boss, pay FROM staff) PIVOT (sum(pay) AS total, count(*) AS n FOR dept IN ('eng', 'ops' AS other))
--> int, decimal(15,2), bigint, decimal(15,2), bigint
--> ["1", "400.00", "2", "150.25", "1"]
--> ["4", null, null, null, "1"]
--> [null, "300.50", "1", null, null]

SELECT * FROM (SELECT dept, boss, id FROM staff) PIVOT (max(id) FOR (dept, boss) IN (('eng', 1) AS a, ('ops', 4) AS b))
--> int, int
--> ["3", "5"]

SELECT * FROM (SELECT name, id, boss FROM staff) UNPIVOT (n FOR kind IN (id, boss AS chief))
--> string, string, int
--> ["Ada", "id", "1"]
--> ["Bo", "chief", "1"]
--> ["Bo", "id", "2"]
--> ["Cy", "chief", "1"]
--> ["Cy", "id", "3"]
--> ["Di", "chief", "1"]
--> ["Di", "id", "4"]
--> ["Eve", "chief", "4"]
--> ["Eve", "id", "5"]
--> ["Flo", "chief", "4"]
--> ["Flo", "id", "6"]

SELECT * FROM (SELECT id, boss, name, dept FROM staff) UNPIVOT INCLUDE NULLS ((n, s) FOR kind IN ((id, name), (boss, dept) AS other))
--> string, int, string
--> ["id_name", "1", "Ada"]
--> ["id_name", "2", "Bo"]
--> ["id_name", "3", "Cy"]
--> ["id_name", "4", "Di"]
--> ["id_name", "5", "Eve"]
--> ["id_name", "6", "Flo"]
--> ["other", "1", "eng"]
--> ["other", "1", "eng"]
--> ["other", "1", "ops"]
--> ["other", "4", "ops"]
--> ["other", "4", null]
--> ["other", null, "eng"]

SELECT count(*) FROM staff TABLESAMPLE (2 ROWS) UNION ALL SELECT count(*) FROM staff TABLESAMPLE (100 PERCENT) s UNION ALL SELECT count(*) FROM staff TABLESAMPLE (BUCKET 0 OUT OF 4)
--> bigint
--> ["0"]
--> ["2"]
--> ["6"]

FROM staff SELECT name WHERE id = 2
--> string
--> ["Bo"]

SELECT /*+ REPARTITION(3, dept) */ dept, id FROM staff DISTRIBUTE BY dept
--> string, int
--> ["eng", "1"]
--> ["eng", "2"]
--> ["eng", "3"]
--> ["ops", "4"]
--> ["ops", "5"]
--> [null, "6"]

DESCRIBE depts
--> string, string, string
--> ["dept", "string", null]
--> ["duties", "array<string>", null]
--> ["floor", "int", null]

SHOW COLUMNS IN staff
--> string
--> ["boss"]
--> ["dept"]
--> ["hired"]
--> ["id"]
--> ["name"]
--> ["pay"]

SELECT s.id, t.id FROM staff s JOIN staff t ON (s.id, s.boss) = (t.boss, t.id) OR (s.id, s.dept) = (t.boss, t.dept)
--> int, int
--> ["1", "2"]
--> ["1", "3"]
--> ["4", "5"]

SELECT (id, boss) = (boss, id), (id, boss) < (boss, id), (id, boss) IN (struct(2 boss, 1 id)), array((id, boss)) <=> array((boss, id)) FROM staff
--> boolean, boolean, boolean, boolean
--> ["false", "false", "false", "false"]
--> ["false", "false", "false", "false"]
--> ["false", "false", "false", "false"]
--> ["false", "false", "false", "false"]
--> ["false", "false", "false", "false"]
--> ["false", "false", "true", "false"]

SELECT struct(1 a, 2 b), array(struct(1 a, 'x' b)) UNION ALL SELECT struct(3 b, 4 a), array(struct(2 b, 'y' a))
--> struct<a:int,b:int>, array<struct<a:int,b:string>>
--> ["{1, 2}", "[{1, x}]"]
--> ["{3, 4}", "[{2, y}]"]

SELECT transform(duties, x -> upper(x)), count(*) FROM depts GROUP BY transform(duties, y -> upper(y)) ORDER BY 1
--> array<string>, bigint
--> [null, "1"]
--> ["[]", "1"]
--> ["[BUILD, TEST]", "1"]

SELECT max(aggregate(array(id, 1), 0, (a, b) -> a - b)), max(aggregate(array(id, 1), 0, (a, b) -> b - a)) FROM staff
--> int, int
--> ["-2", "0"]

SELECT id FROM staff s WHERE (boss, dept) IN (SELECT id, dept FROM staff t WHERE t.pay > s.pay)
--> int
--> ["2"]
--> ["3"]

SELECT id FROM staff s WHERE (boss, dept) NOT IN (SELECT boss, dept FROM staff t WHERE t.id > s.id)
--> int
--> ["3"]
--> ["4"]
--> ["6"]

SELECT dept, size(duties) > 1 AND duties[1] = 'test', size(duties) = 0 OR duties[0] = 'x' FROM depts
--> string, boolean, boolean
--> ["eng", "true", "false"]
--> ["law", null, null]
--> ["ops", "false", "true"]

SELECT id FROM staff WHERE NOT (boss <> 1 AND id / (boss - 1) > 1.8)
--> int
--> ["2"]
--> ["3"]
--> ["4"]
--> ["5"]

SELECT sum(id / (boss - 1)) FILTER (WHERE boss > 1) FROM staff
--> double
--> ["3.666666666666667"]

SELECT name FROM staff DISTRIBUTE BY dept SORT BY id
--> string
--> ["Ada"]
--> ["Bo"]
--> ["Cy"]
--> ["Di"]
--> ["Eve"]
--> ["Flo"]

SELECT id FROM staff s CLUSTER BY s.boss
--> int
--> ["1"]
--> ["2"]
--> ["3"]
--> ["4"]
--> ["5"]
--> ["6"]

SELECT /*+ REPARTITION(2) */ name FROM staff ORDER BY id DESC
--> string
--> ["Flo"]
--> ["Eve"]
--> ["Di"]
--> ["Cy"]
--> ["Bo"]
--> ["Ada"]

SELECT a.b, `a.b` FROM (SELECT 1 AS `a.b`) t, (SELECT 2 b) a
--> int, int
--> ["2", "1"]

SELECT id offset, name window, dept sort, pay limit FROM staff WHERE id = 1
--> int, string, string, decimal(5,2)
--> ["1", "Ada", "eng", "300.50"]

SELECT coalesce(boss, 1 / (id - id)), nvl(id, 1 / (id - id)) FROM staff WHERE id > 1
--> double, double
--> ["1.0", "2.0"]
--> ["1.0", "3.0"]
--> ["1.0", "4.0"]
--> ["4.0", "5.0"]
--> ["4.0", "6.0"]
