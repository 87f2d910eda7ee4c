CREATE TEMP VIEW readings AS SELECT /*+ REPARTITION(3) */ * FROM VALUES
  (1, 'a', 4, 1.5D, 2.50, 'pear', true),
  (2, 'a', NULL, 8D, 0.25, 'fig', NULL),
  (3, 'a', 7, -2D, NULL, NULL, false),
  (4, 'a', 7, 3.25D, 9.99, 'fig', true),
  (5, 'a', -12, NULL, -1.01, 'é', true),
  (6, 'a', 30, 11D, 2.50, '', NULL),
  (7, 'one', 5, 2D, 1.00, 'x', true),
  (8, 'none', NULL, NULL, NULL, NULL, NULL),
  (9, 'two', 1, 4D, 0.01, 'b', false),
  (10, 'two', 2, 4D, 0.02, 'a', false)
  AS t(id, g, n, x, price, word, ok)

CREATE TEMP VIEW spans AS SELECT /*+ REPARTITION(3) */ * FROM VALUES
  (1, INTERVAL '1' MONTH, INTERVAL '1 02:00:00' DAY TO SECOND),
  (1, INTERVAL '14' MONTH, INTERVAL '-0 00:00:00.000003' DAY TO SECOND),
  (1, INTERVAL '-4' MONTH, INTERVAL '0 23:00:00' DAY TO SECOND),
  (1, INTERVAL '3' MONTH, INTERVAL '0 23:00:00' DAY TO SECOND),
  (2, NULL, NULL)
  AS t(g, months, time)

SELECT g, count(*), count(n), count(n, x), count(DISTINCT n, word), count(NULL), count(1, 2), count_if(ok), approx_count_distinct(n, 0.01) FROM readings GROUP BY g
--> string, bigint, bigint, bigint, bigint, bigint, bigint, bigint, bigint
--> ["a", "6", "5", "4", "4", "0", "6", "3", "4"]
--> ["none", "1", "0", "0", "0", "0", "1", "0", "0"]
--> ["one", "1", "1", "1", "1", "0", "1", "1", "1"]
--> ["two", "2", "2", "2", "2", "0", "2", "0", "2"]

SELECT count() FROM readings
--> error WRONG_NUM_ARGS.WITH_SUGGESTION

SELECT count(r.*) FROM readings AS r
--> error _LEGACY_ERROR_TEMP_1021

SELECT g, any(ok), some(ok), every(ok), bool_and(n > 0), bool_or(NULL), bit_and(n), bit_or(tinyint(n)), bit_xor(bigint(n)), bit_xor(DISTINCT n) FROM readings GROUP BY g
--> string, boolean, boolean, boolean, boolean, boolean, int, tinyint, bigint, int
--> ["a", "true", "true", "false", "false", null, "4", "-1", "-18", "-23"]
--> ["none", null, null, null, null, null, null, null, null, null]
--> ["one", "true", "true", "true", "true", null, "5", "5", "5", "5"]
--> ["two", "false", "false", "false", "true", null, "0", "3", "3", "3"]

SELECT bit_or(x) FROM readings
--> error DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE

SELECT g, sum(n), try_sum(n), try_sum(x), try_sum(price), try_sum(DISTINCT price), avg(price), try_avg(n), try_avg(price), mean(x), sum(NULL) FROM readings GROUP BY g
--> string, bigint, bigint, double, decimal(13,2), decimal(13,2), decimal(7,6), double, decimal(7,6), double, double
--> ["a", "36", "36", "21.75", "14.23", "11.73", "2.846000", "7.2", "2.846000", "4.35", null]
--> ["none", null, null, null, null, null, null, null, null, null, null]
--> ["one", "5", "5", "2.0", "1.00", "1.00", "1.000000", "5.0", "1.000000", "2.0", null]
--> ["two", "3", "3", "8.0", "0.03", "0.03", "0.015000", "1.5", "0.015000", "4.0", null]

SELECT try_sum(v), try_sum(-v), try_avg(v), try_sum(v) FILTER (WHERE v < 9) FROM VALUES (9223372036854775807), (2) AS t(v)
--> bigint, bigint, double, bigint
--> [null, null, "4.6116860184273879E18", "2"]

SELECT sum(v) FROM VALUES (9223372036854775807), (2) AS t(v)
--> error ARITHMETIC_OVERFLOW

SELECT g, try_sum(v), try_avg(v) FROM (SELECT /*+ REPARTITION(3) */ g, CAST(v AS DECIMAL(38, 2)) AS v
  FROM VALUES (1, '9e35'), (1, '9e35'), (2, '-0.05'), (2, '0.01'), (3, '5e34'), (4, NULL) AS t(g, v)) GROUP BY g
--> int, decimal(38,2), decimal(38,6)
--> ["1", null, null]
--> ["2", "-0.04", "-0.020000"]
--> ["3", "50000000000000000000000000000000000.00", null]
--> ["4", null, null]

SELECT g, min(word), max(x), min_by(word, x), max_by(n, price + id), max_by(id, NULL), min_by(map(id, n), id) FROM readings GROUP BY g
--> string, string, double, string, int, int, map<int,int>
--> ["a", "", "11.0", null, "7", null, "{1 -> 4}"]
--> ["none", null, null, null, null, null, "{8 -> null}"]
--> ["one", "x", "2.0", "x", "5", null, "{7 -> 5}"]
--> ["two", "a", "4.0", "b", "2", null, "{9 -> 1}"]

SELECT g, min(array(1, n)), max(struct(n, word)), min(struct(array(x), id)), min_by(id, struct(n, id)), max(if(n > 5, array(n), NULL)) FROM readings GROUP BY g
--> string, array<int>, struct<n:int,word:string>, struct<col1:array<double>,id:int>, int, array<int>
--> ["a", "[1, null]", "{30, }", "{[null], 5}", "2", "[30]"]
--> ["none", "[1, null]", "{null, null}", "{[null], 8}", "8", null]
--> ["one", "[1, 5]", "{5, x}", "{[2.0], 7}", "7", null]
--> ["two", "[1, 1]", "{2, a}", "{[4.0], 9}", "9", null]

SELECT max(map(id, n)) FROM readings
--> error DATATYPE_MISMATCH.INVALID_ORDERING_TYPE

SELECT g, sort_array(array_agg(n)), sort_array(collect_set(word)), sort_array(collect_list(DISTINCT n) FILTER (WHERE id > 1)) FROM readings GROUP BY g
--> string, array<int>, array<string>, array<int>
--> ["a", "[-12, 4, 7, 7, 30]", "[, fig, pear, é]", "[-12, 7, 30]"]
--> ["none", "[]", "[]", "[]"]
--> ["one", "[5]", "[x]", "[5]"]
--> ["two", "[1, 2]", "[a, b]", "[1, 2]"]

SELECT any_value(n, true), any_value(n) IGNORE NULLS, first_value(n) IGNORE NULLS, last_value(n, true), first(g) RESPECT NULLS IS NULL, last(n) FILTER (WHERE id = 8)
  FROM readings WHERE id IN (2, 7, 8)
--> int, int, int, int, boolean, int
--> ["5", "5", "5", "5", "false", null]

SELECT g, listagg(word) WITHIN GROUP (ORDER BY id), string_agg(word, ', ') WITHIN GROUP (ORDER BY n DESC NULLS FIRST, id),
  listagg(DISTINCT word, '|') WITHIN GROUP (ORDER BY word DESC), listagg(n, NULL) WITHIN GROUP (ORDER BY n),
  listagg(binary(word), X'00') WITHIN GROUP (ORDER BY id) FILTER (WHERE id > 1) FROM readings GROUP BY g
--> string, string, string, string, string, binary
--> ["a", "pearfigfigé", "fig, , fig, pear, é", "é|pear|fig|", "-1247730", "6669670066696700C3A900"]
--> ["none", null, null, null, null, null]
--> ["one", "x", "x", "x", "5", "78"]
--> ["two", "ba", "a, b", "b|a", "12", "620061"]

SELECT listagg(word, g) FROM readings
--> error DATATYPE_MISMATCH.NON_FOLDABLE_INPUT

SELECT listagg(DISTINCT word) WITHIN GROUP (ORDER BY id) FROM readings
--> error INVALID_WITHIN_GROUP_EXPRESSION.MISMATCH_WITH_DISTINCT_INPUT

SELECT g, mode(n, true), mode(word, true), mode() WITHIN GROUP (ORDER BY x), mode() WITHIN GROUP (ORDER BY x DESC), mode(g), mode(array(x), true) FROM readings GROUP BY g
--> string, int, string, double, double, string, array<double>
--> ["a", "7", "fig", "-2.0", "11.0", "a", "[null]"]
--> ["none", null, null, null, null, "none", "[null]"]
--> ["one", "5", "x", "2.0", "2.0", "one", "[2.0]"]
--> ["two", "1", "a", "4.0", "4.0", "two", "[4.0]"]

SELECT mode(n) WITHIN GROUP (ORDER BY x) FROM readings
--> error INVALID_WITHIN_GROUP_EXPRESSION.WRONG_NUM_ORDERINGS

SELECT g, std(n), stddev_pop(x), variance(price), var_pop(n), skewness(n), kurtosis(n), skewness(x), kurtosis(x), skewness(DISTINCT n) FROM readings GROUP BY g
--> string, double, double, double, double, double, double, double, double, double
--> ["a", "14.989996664442591", "4.6303347611160905", "18.221030000000003", "179.76", "0.393479986763777", "-0.48568273496838676", "0.12526646191025417", "-1.3351397056520105", "0.34196217376959165"]
--> ["none", null, null, null, null, null, null, null, null, null]
--> ["one", null, "0.0", null, "0.0", null, null, null, null, null]
--> ["two", "0.7071067811865476", "0.0", "5.0E-5", "0.25", "0.0", "-2.0", null, null, "0.0"]

SELECT skewness(v), kurtosis(v), stddev(v), max(v), min(v), median(v), corr(v, v), regr_slope(v, v) FROM VALUES (1D), (2D), (double('NaN')), (5D) AS t(v)
--> double, double, double, double, double, double, double, double
--> ["NaN", "NaN", "NaN", "NaN", "1.0", "3.5", "NaN", "NaN"]

SELECT skewness(v), kurtosis(v), var_pop(v), percentile(v, array(0, 0.5, 1)) FROM VALUES (1D), (2D), (double('Infinity')), (double('Infinity')) AS t(v)
--> double, double, double, array<double>
--> ["NaN", "NaN", "NaN", "[1.0, Infinity, Infinity]"]

SELECT round(skewness(1e9 + n), 5), round(kurtosis(1e9 + n), 5), skewness(n * 1e-9), kurtosis(n * 1e-9) FROM readings
--> double, double, double, double
--> ["0.89588", "1.06442", "0.8958818847056269", "1.0644216887395022"]

SELECT g, covar_pop(n, x), covar_samp(n, x), regr_count(n, x), regr_avgx(n, price), regr_avgy(n, x), regr_sxx(n, x), regr_syy(n, x), regr_sxy(n, x) FROM readings GROUP BY g
--> string, double, double, bigint, decimal(7,6), double, double, double, double
--> ["a", "44.9375", "59.916666666666664", "4", "3.495000", "12.0", "90.546875", "438.0", "179.75"]
--> ["none", null, null, "0", null, null, null, null, null]
--> ["one", "0.0", null, "1", "1.000000", "5.0", "0.0", "0.0", "0.0"]
--> ["two", "0.0", "0.0", "2", "0.015000", "1.5", "0.0", "0.5", "0.0"]

SELECT g, regr_slope(n, x), regr_intercept(n, x), regr_r2(n, x), regr_r2(x, n), regr_slope(x, n), corr(n, id), regr_avgx(n, x) FILTER (WHERE id > 1) FROM readings GROUP BY g
--> string, double, double, double, double, double, double, double
--> ["a", "1.9851596203623811", "5.176013805004312", "0.8146859400916395", "0.8146859400916394", "0.41038812785388135", "0.31386737914332824", "4.083333333333333"]
--> ["none", null, null, null, null, null, null, null]
--> ["one", null, null, null, null, null, null, "2.0"]
--> ["two", null, null, null, "1.0", "0.0", "1.0", "4.0"]

SELECT corr(n, x) FROM readings WHERE g = 'two'
--> error DIVIDE_BY_ZERO

SELECT count(n), try_sum(n), try_avg(price), mode(n), listagg(word), array_agg(n), skewness(n), regr_count(n, x), corr(n, x), percentile(n, array(0.5), id),
  histogram_numeric(n, 2), max(array(n)) FROM readings WHERE id > 99
--> bigint, bigint, decimal(7,6), int, string, array<int>, double, bigint, double, array<double>, array<struct<x:int,y:double>>, array<int>
--> ["0", null, null, null, null, "[]", null, "0", null, null, null, null]

SELECT g, median(n), median(price), percentile(x, 0.3), percentile(n, array(0, 0.85, 1)), percentile(DISTINCT n, 0.5) FROM readings GROUP BY g
--> string, double, double, double, array<double>, double
--> ["a", "7.0", "2.5", "1.85", "[-12.0, 16.199999999999996, 30.0]", "5.5"]
--> ["none", null, null, null, null, null]
--> ["one", "5.0", "1.0", "2.0", "[5.0, 5.0, 5.0]", "5.0"]
--> ["two", "1.5", "0.015", "4.0", "[1.0, 1.85, 2.0]", "1.5"]

SELECT g, percentile(n, 0.4, id), percentile(x, array(0, 0.3, 1), abs(n)), percentile(n, 0.5, 0), percentile(x, 0.5, id * 1000000000000) FROM readings GROUP BY g
--> string, double, array<double>, double, double
--> ["a", "7.0", "[-2.0, 3.25, 11.0]", null, "5.625"]
--> ["none", null, null, null, null]
--> ["one", "5.0", "[2.0, 2.0, 2.0]", null, "2.0"]
--> ["two", "1.0", "[4.0, 4.0, 4.0]", null, "4.0"]

SELECT percentile(x, 0.5, n) FROM readings
--> double
--> ["11.0"]

SELECT percentile(x, 1.5) FROM readings
--> error DATATYPE_MISMATCH.VALUE_OUT_OF_RANGE

SELECT percentile(x, price) FROM readings
--> error DATATYPE_MISMATCH.NON_FOLDABLE_INPUT

SELECT g, percentile_cont(0.3) WITHIN GROUP (ORDER BY n), percentile_cont(0.3) WITHIN GROUP (ORDER BY n DESC), percentile_disc(0.5) WITHIN GROUP (ORDER BY n),
  percentile_disc(0.5) WITHIN GROUP (ORDER BY n - 2 DESC), percentile_disc(array(0, 1)) WITHIN GROUP (ORDER BY price DESC) FILTER (WHERE id > 1) FROM readings GROUP BY g
--> string, double, double, double, double, array<double>
--> ["a", "4.6", "7.0", "7.0", "5.0", "[9.99, -1.01]"]
--> ["none", null, null, null, null, null]
--> ["one", "5.0", "5.0", "5.0", "3.0", "[1.0, 1.0]"]
--> ["two", "1.2999999999999998", "1.7", "1.0", "0.0", "[0.02, 0.01]"]

SELECT percentile_cont(n, 0.5) FROM readings
--> error WRONG_NUM_ARGS.WITHOUT_SUGGESTION

SELECT g, approx_percentile(n, 0.5), percentile_approx(n, array(0.1, 0.9), 100), percentile_approx(price, 0.4) * 2, approx_percentile(DATE '2024-01-01' + n, 0.7), approx_percentile(float(x), 1) FROM readings GROUP BY g
--> string, int, array<int>, decimal(5,2), date, float
--> ["a", "7", "[-12, 30]", "0.50", "2024-01-08", "11.0"]
--> ["none", null, null, null, null, null]
--> ["one", "5", "[5, 5]", "2.00", "2024-01-06", "2.0"]
--> ["two", "1", "[1, 2]", "0.02", "2024-01-03", "4.0"]

SELECT approx_percentile(n, 0.5, 0) FROM readings
--> error DATATYPE_MISMATCH.VALUE_OUT_OF_RANGE

SELECT g, sum(months), avg(months), sum(time), avg(time), try_sum(months), try_avg(time), min(time), max(months), sum(DISTINCT time), mode(time) FROM spans GROUP BY g
--> int, interval month, interval year to month, interval day to second, interval day to second, interval month, interval day to second, interval day to second, interval month, interval day to second, interval day to second
--> ["1", "INTERVAL '14' MONTH", "INTERVAL '0-4' YEAR TO MONTH", "INTERVAL '2 23:59:59.999997' DAY TO SECOND", "INTERVAL '0 17:59:59.999999' DAY TO SECOND", "INTERVAL '14' MONTH", "INTERVAL '0 17:59:59.999999' DAY TO SECOND", "INTERVAL '-0 00:00:00.000003' DAY TO SECOND", "INTERVAL '14' MONTH", "INTERVAL '2 00:59:59.999997' DAY TO SECOND", "INTERVAL '0 23:00:00' DAY TO SECOND"]
--> ["2", null, null, null, null, null, null, null, null, null, null]

SELECT g, median(months), median(time), percentile(months, array(0.1, 0.9)), percentile(time, 0.3, g), approx_percentile(months, 0.5), approx_percentile(time, array(0.9)),
  percentile_cont(0.2) WITHIN GROUP (ORDER BY months DESC), percentile_disc(0.2) WITHIN GROUP (ORDER BY time) FROM spans GROUP BY g
--> int, interval year to month, interval day to second, array<interval year to month>, interval day to second, interval month, array<interval day to second>, interval year to month, interval day to second
--> ["1", "INTERVAL '0-2' YEAR TO MONTH", "INTERVAL '0 23:00:00' DAY TO SECOND", "[INTERVAL '-0-2' YEAR TO MONTH, INTERVAL '0-10' YEAR TO MONTH]", "INTERVAL '0 20:41:59.999999' DAY TO SECOND", "INTERVAL '1' MONTH", "[INTERVAL '1 02:00:00' DAY TO SECOND]", "INTERVAL '0-7' YEAR TO MONTH", "INTERVAL '-0 00:00:00.000003' DAY TO SECOND"]
--> ["2", null, null, null, null, null, null, null, null]

SELECT try_sum(v), try_avg(v) FROM VALUES (INTERVAL '2147483000' MONTH), (INTERVAL '1000' MONTH) AS t(v)
--> interval month, interval year to month
--> [null, null]

SELECT sum(v) FROM VALUES (INTERVAL '2147483000' MONTH), (INTERVAL '1000' MONTH) AS t(v)
--> error INTERVAL_ARITHMETIC_OVERFLOW.WITH_SUGGESTION

SELECT histogram_numeric(v, 3), histogram_numeric(v * 1.5, 4), histogram_numeric(v / 4, 2), histogram_numeric(v, 50)
  FROM (SELECT explode(array(1, 2, 3, 4, 5, NULL, 6, 7, 8, 8, -20, 9, 10, 11)) AS v)
--> array<struct<x:int,y:double>>, array<struct<x:decimal(13,1),y:double>>, array<struct<x:double,y:double>>, array<struct<x:int,y:double>>
--> ["[{-20, 1.0}, {3, 5.0}, {8, 7.0}]", "[{-30.0, 1.0}, {4.5, 5.0}, {12.0, 6.0}, {16.5, 1.0}]", "[{-5.0, 1.0}, {1.5416666666666667, 12.0}]", "[{-20, 1.0}, {1, 1.0}, {2, 1.0}, {3, 1.0}, {4, 1.0}, {5, 1.0}, {6, 1.0}, {7, 1.0}, {8, 2.0}, {9, 1.0}, {10, 1.0}, {11, 1.0}]"]

SELECT v, bitmap_bucket_number(v), bitmap_bit_position(v) FROM VALUES (0), (1), (-1), (32768), (32769), (-32768), (-9223372036854775808), (NULL) AS t(v)
--> bigint, bigint, bigint
--> ["-1", "0", "1"]
--> ["-32768", "-1", "0"]
--> ["-9223372036854775808", "-281474976710656", "0"]
--> ["0", "0", "0"]
--> ["1", "1", "0"]
--> ["32768", "1", "32767"]
--> ["32769", "2", "0"]
--> [null, null, null]

SELECT g, bitmap_count(bitmap_construct_agg(abs(n))), substring(hex(bitmap_construct_agg(abs(n))), 1, 10), length(hex(bitmap_construct_agg(32767))) FROM readings GROUP BY g
--> string, bigint, string, int
--> ["a", "4", "9010004000", "8192"]
--> ["none", "0", "0000000000", "8192"]
--> ["one", "1", "2000000000", "8192"]
--> ["two", "2", "0600000000", "8192"]

SELECT bitmap_construct_agg(n) FROM readings
--> error INVALID_BITMAP_POSITION

SELECT g, substring(hex(bitmap_or_agg(binary(word))), 1, 10), substring(hex(bitmap_and_agg(binary(word))), 1, 6), bitmap_count(bitmap_and_agg(binary(word))),
  sum(bitmap_count(binary(word))) FROM readings GROUP BY g
--> string, string, string, bigint, bigint
--> ["a", "F7ED677200", "000000", "0", "48"]
--> ["none", "0000000000", "FFFFFF", "32768", null]
--> ["one", "7800000000", "780000", "4", "4"]
--> ["two", "6300000000", "600000", "2", "6"]

SELECT id, rank(n) OVER w, dense_rank(n) OVER w, percent_rank(n) OVER w, cume_dist() OVER w FROM readings WINDOW w AS (PARTITION BY g ORDER BY n)
--> int, int, int, double, double
--> ["1", "3", "3", "0.4", "0.5"]
--> ["10", "2", "2", "1.0", "1.0"]
--> ["2", "1", "1", "0.0", "0.16666666666666666"]
--> ["3", "4", "4", "0.6", "0.8333333333333334"]
--> ["4", "4", "4", "0.6", "0.8333333333333334"]
--> ["5", "2", "2", "0.2", "0.3333333333333333"]
--> ["6", "6", "5", "1.0", "1.0"]
--> ["7", "1", "1", "0.0", "1.0"]
--> ["8", "1", "1", "0.0", "1.0"]
--> ["9", "1", "1", "0.0", "0.5"]

SELECT id, lag(n) IGNORE NULLS OVER w, lag(n, 2, -id) IGNORE NULLS OVER w, lead(n) RESPECT NULLS OVER w, lead(x, -1) IGNORE NULLS OVER w,
  lead(n, 0, 9) IGNORE NULLS OVER w, lead(n, 2, id) OVER w, ntile(4) OVER w FROM readings WINDOW w AS (PARTITION BY g ORDER BY id)
--> int, int, int, int, double, int, int, int
--> ["1", null, "-1", null, null, "4", "7", "1"]
--> ["10", "1", "-10", null, "4.0", "2", "10", "2"]
--> ["2", "4", "-2", "7", "1.5", null, "7", "1"]
--> ["3", "4", "-3", "7", "8.0", "7", "-12", "2"]
--> ["4", "7", "4", "-12", "-2.0", "7", "30", "2"]
--> ["5", "7", "7", "30", "3.25", "-12", "5", "3"]
--> ["6", "-12", "7", null, "3.25", "30", "6", "4"]
--> ["7", null, "-7", null, null, "5", "7", "1"]
--> ["8", null, "-8", null, null, null, "8", "1"]
--> ["9", null, "-9", "2", null, "1", "9", "1"]

SELECT id, first(word) IGNORE NULLS OVER w, first_value(n) RESPECT NULLS OVER w, last_value(x) IGNORE NULLS OVER w, last(n) OVER w, any_value(n) IGNORE NULLS OVER w,
  nth_value(n, 2) IGNORE NULLS OVER w, nth_value(n, 2) OVER w FROM readings WINDOW w AS (ORDER BY id ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING)
--> int, string, int, double, int, int, int, int
--> ["1", "pear", "4", "8.0", null, "4", null, null]
--> ["10", "b", "1", "4.0", "2", "1", "2", "2"]
--> ["2", "pear", "4", "-2.0", "7", "4", "7", null]
--> ["3", "fig", null, "3.25", "7", "7", "7", "7"]
--> ["4", "fig", "7", "3.25", "-12", "7", "7", "7"]
--> ["5", "fig", "7", "11.0", "30", "7", "-12", "-12"]
--> ["6", "é", "-12", "2.0", "5", "-12", "30", "30"]
--> ["7", "", "30", "2.0", null, "30", "5", "5"]
--> ["8", "x", "5", "4.0", "1", "5", "1", null]
--> ["9", "b", null, "4.0", "2", "1", "2", "1"]

SELECT id, listagg(word, '/') OVER w, collect_list(n) OVER w, try_sum(n) OVER w, try_avg(price) OVER w, round(skewness(n) OVER w, 9), bit_or(n) OVER w, every(ok) OVER w,
  regr_avgx(n, price) OVER w, max_by(word, id) OVER w, min(array(n)) OVER w, mode(n, true) OVER w FROM readings WINDOW w AS (PARTITION BY g ORDER BY id)
--> int, string, array<int>, bigint, decimal(7,6), double, int, boolean, decimal(7,6), string, array<int>, int
--> ["1", "pear", "[4]", "4", "2.500000", null, "4", "true", "2.500000", "pear", "[4]", "4"]
--> ["10", "b/a", "[1, 2]", "3", "0.015000", "0.0", "3", "false", "0.015000", "a", "[1]", "1"]
--> ["2", "pear/fig", "[4]", "4", "1.375000", null, "4", "true", "2.500000", "fig", "[null]", "4"]
--> ["3", "pear/fig", "[4, 7]", "11", "1.375000", "0.0", "7", "false", "2.500000", null, "[null]", "4"]
--> ["4", "pear/fig/fig", "[4, 7, 7]", "18", "4.246667", "-0.707106781", "7", "false", "6.245000", "fig", "[null]", "7"]
--> ["5", "pear/fig/fig/é", "[4, 7, 7, -12]", "6", "2.932500", "-1.075040656", "-9", "false", "3.826667", "é", "[null]", "7"]
--> ["6", "pear/fig/fig/é/", "[4, 7, 7, -12, 30]", "36", "2.846000", "0.393479987", "-1", "false", "3.495000", "", "[null]", "7"]
--> ["7", "x", "[5]", "5", "1.000000", null, "5", "true", "1.000000", "x", "[5]", "5"]
--> ["8", null, "[]", null, null, null, null, null, null, null, "[null]", null]
--> ["9", "b", "[1]", "1", "0.010000", null, "1", "false", "0.010000", "b", "[1]", "1"]

SELECT id, median(n) OVER w, percentile_disc(0.3) WITHIN GROUP (ORDER BY n DESC) OVER w, percentile(n, 0.5, id) OVER w,
  listagg(word) WITHIN GROUP (ORDER BY id DESC) OVER w, mode() WITHIN GROUP (ORDER BY x DESC) OVER w FROM readings WINDOW w AS (PARTITION BY g)
--> int, double, double, double, string, double
--> ["1", "7.0", "7.0", "7.0", "éfigfigpear", "11.0"]
--> ["10", "1.5", "2.0", "2.0", "ab", "4.0"]
--> ["2", "7.0", "7.0", "7.0", "éfigfigpear", "11.0"]
--> ["3", "7.0", "7.0", "7.0", "éfigfigpear", "11.0"]
--> ["4", "7.0", "7.0", "7.0", "éfigfigpear", "11.0"]
--> ["5", "7.0", "7.0", "7.0", "éfigfigpear", "11.0"]
--> ["6", "7.0", "7.0", "7.0", "éfigfigpear", "11.0"]
--> ["7", "5.0", "5.0", "5.0", "x", "2.0"]
--> ["8", null, null, null, null, null]
--> ["9", "1.5", "2.0", "2.0", "ab", "4.0"]

SELECT sum(n) IGNORE NULLS FROM readings
--> error INVALID_SQL_SYNTAX.FUNCTION_WITH_UNSUPPORTED_SYNTAX

SELECT nth_value(n, 0) OVER (ORDER BY id) FROM readings
--> error DATATYPE_MISMATCH.VALUE_OUT_OF_RANGE

SELECT g, sort_array(array_except(collect_list(n), collect_set(id))), sequence(min(DATE '2024-01-31' + id), max(DATE '2024-03-31' + id), INTERVAL 1 MONTH),
  aggregate(collect_list(id), 0L, (sum, v) -> sum + v), array_remove(array(1, 6), count(*)), map_from_entries(array_sort(collect_list(struct(id, n)))) FROM readings GROUP BY g
--> string, array<int>, array<date>, bigint, array<bigint>, map<int,int>
--> ["a", "[-12, 7, 30]", "[2024-02-01, 2024-03-01, 2024-04-01]", "21", "[1]", "{1 -> 4, 2 -> null, 3 -> 7, 4 -> 7, 5 -> -12, 6 -> 30}"]
--> ["none", "[]", "[2024-02-08, 2024-03-08, 2024-04-08]", "8", "[6]", "{8 -> null}"]
--> ["one", "[5]", "[2024-02-07, 2024-03-07, 2024-04-07]", "7", "[6]", "{7 -> 5}"]
--> ["two", "[1, 2]", "[2024-02-09, 2024-03-09, 2024-04-09]", "19", "[1, 6]", "{9 -> 1, 10 -> 2}"]

SELECT id, array_intersect(collect_list(n) OVER w, collect_list(id) OVER w), array_remove(array(4, 7), lag(n) OVER w),
  sequence(DATE '2024-01-01', DATE '2024-01-01' + row_number() OVER w, INTERVAL 2 DAYS) FROM readings WINDOW w AS (PARTITION BY g ORDER BY id)
--> int, array<int>, array<int>, array<date>
--> ["1", "[]", null, "[2024-01-01]"]
--> ["10", "[]", "[4, 7]", "[2024-01-01, 2024-01-03]"]
--> ["2", "[]", "[7]", "[2024-01-01, 2024-01-03]"]
--> ["3", "[]", null, "[2024-01-01, 2024-01-03]"]
--> ["4", "[4]", "[4]", "[2024-01-01, 2024-01-03, 2024-01-05]"]
--> ["5", "[4]", "[4]", "[2024-01-01, 2024-01-03, 2024-01-05]"]
--> ["6", "[4]", "[4, 7]", "[2024-01-01, 2024-01-03, 2024-01-05, 2024-01-07]"]
--> ["7", "[]", null, "[2024-01-01]"]
--> ["8", "[]", null, "[2024-01-01]"]
--> ["9", "[]", null, "[2024-01-01]"]

-- refused
SELECT mode(id, false) FROM staff
--> int
--> ["4"]
