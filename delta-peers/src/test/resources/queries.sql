-- Queries on which DuckDB's dialect differs from Spark's, one a line. Rows are compared in order where a query ends in ORDER BY.

-- Numbers. The sort makes DuckDB compute them.
SELECT id, k / 2 FROM a ORDER BY id
SELECT id, k div 2 FROM a ORDER BY id
SELECT id, -k % 2 FROM a ORDER BY id
SELECT id, pmod(-k, 2) FROM a ORDER BY id
SELECT id, k ^ 3 FROM a ORDER BY id
SELECT id, k & 2 | 8 FROM a ORDER BY id
SELECT id, ~k FROM a ORDER BY id
SELECT id, k / 0 FROM a ORDER BY id
SELECT id, k % 0 FROM a ORDER BY id
SELECT id, d / 0 FROM a ORDER BY id
SELECT id, t + t FROM a ORDER BY id
SELECT id, t + 1 FROM a ORDER BY id
SELECT id, t * 2Y FROM a ORDER BY id
SELECT id, -t FROM a ORDER BY id
SELECT id, l + 1 FROM a ORDER BY id
SELECT id, l - 1 FROM a ORDER BY id
SELECT id, k * l FROM a ORDER BY id
SELECT id, k + d FROM a ORDER BY id
SELECT id, k + f FROM a ORDER BY id
SELECT id, f + f FROM a ORDER BY id
SELECT id, f * 2 FROM a ORDER BY id
SELECT id, d * d FROM a ORDER BY id
SELECT id, d - m FROM a ORDER BY id
SELECT id, m + m FROM a ORDER BY id
SELECT id, m - k FROM a ORDER BY id
SELECT id, m * m FROM a ORDER BY id
SELECT id, m * m * m FROM a ORDER BY id
SELECT id, m * 1.5 FROM a ORDER BY id
SELECT id, m / 3 FROM a ORDER BY id
SELECT id, m / m FROM a ORDER BY id
SELECT id, 1 / nullif(m, 0) FROM a ORDER BY id
SELECT id, m % 2 FROM a ORDER BY id
SELECT id, w + m FROM a ORDER BY id
SELECT id, w * m FROM a ORDER BY id
SELECT id, w * w FROM a ORDER BY id
SELECT id, w / 7 FROM a ORDER BY id
SELECT id, w - 1 FROM a ORDER BY id
SELECT id, m + l FROM a ORDER BY id
SELECT id, -m FROM a ORDER BY id
SELECT id, abs(m) FROM a ORDER BY id
SELECT id, round(m) FROM a ORDER BY id
SELECT id, round(m, 1) FROM a ORDER BY id
SELECT id, round(k / 2) FROM a ORDER BY id
SELECT id, bround(m, 1) FROM a ORDER BY id
SELECT id, floor(m) FROM a ORDER BY id
SELECT id, ceil(m) FROM a ORDER BY id
SELECT id, round(id * 15, -1) FROM a ORDER BY id
SELECT id, sqrt(-k) FROM a ORDER BY id
SELECT id, ln(k - 1) FROM a ORDER BY id
SELECT id, log(10, k) FROM a ORDER BY id
SELECT id, log(k) FROM a ORDER BY id
SELECT id, pow(k, 2) FROM a ORDER BY id
SELECT id, sign(m) FROM a ORDER BY id
SELECT id, greatest(k, id, NULL) FROM a ORDER BY id
SELECT id, least(d, m) FROM a ORDER BY id
SELECT id, 1.0 * k FROM a ORDER BY id
SELECT id, k + '1' FROM a ORDER BY id
SELECT id, m + '1' FROM a ORDER BY id
SELECT id, k + NULL FROM a ORDER BY id
SELECT id, 1e0 * k FROM a ORDER BY id

-- Casts. The sort makes DuckDB compute them.
SELECT id, CAST(m AS INT) FROM a ORDER BY id
SELECT id, CAST(k / 2 AS INT) FROM a ORDER BY id
SELECT id, CAST(d AS INT) FROM a ORDER BY id
SELECT id, TRY_CAST(d AS INT) FROM a ORDER BY id
SELECT id, CAST(l AS INT) FROM a ORDER BY id
SELECT id, CAST(s AS INT) FROM a ORDER BY id
SELECT id, TRY_CAST(s AS INT) FROM a ORDER BY id
SELECT id, CAST(m AS DECIMAL(6,1)) FROM a ORDER BY id
SELECT id, CAST(m AS DECIMAL(6,2)) FROM a ORDER BY id
SELECT id, CAST(m AS DECIMAL(20,5)) FROM a ORDER BY id
SELECT id, CAST(id AS DECIMAL(1,0)) FROM a ORDER BY id
SELECT id, CAST(w AS DOUBLE) FROM a ORDER BY id
SELECT id, CAST(l AS DOUBLE) FROM a ORDER BY id
SELECT id, CAST(l AS FLOAT) FROM a ORDER BY id
SELECT id, CAST(f AS DOUBLE) FROM a ORDER BY id
SELECT id, CAST(d AS STRING) FROM a ORDER BY id
SELECT id, CAST(f AS STRING) FROM a ORDER BY id
SELECT id, CAST(m AS STRING) FROM a ORDER BY id
SELECT id, CAST(b AS STRING) FROM a ORDER BY id
SELECT id, CAST(b AS INT) FROM a ORDER BY id
SELECT id, CAST(k - 1 AS BOOLEAN) FROM a ORDER BY id
SELECT id, CAST(ts AS STRING) FROM a ORDER BY id
SELECT id, CAST(ts AS DATE) FROM a ORDER BY id
SELECT id, CAST(ts AS BIGINT) FROM a ORDER BY id
SELECT id, CAST(day AS TIMESTAMP) FROM a ORDER BY id
SELECT id, CAST(ntz AS TIMESTAMP) FROM a ORDER BY id
SELECT id, CAST(s AS BINARY) FROM a ORDER BY id
SELECT id, CAST(NULL AS DATE) FROM a ORDER BY id
SELECT id, NULL FROM a ORDER BY id
SELECT id, k::STRING FROM a ORDER BY id

-- Conditions. The sort makes DuckDB compute them.
SELECT id, d = 0 FROM a ORDER BY id
SELECT id, d > 1e308 FROM a ORDER BY id
SELECT id, d = d FROM a ORDER BY id
SELECT id, f = 0.1 FROM a ORDER BY id
SELECT id, d <=> NULL FROM a ORDER BY id
SELECT id, k = '1' FROM a ORDER BY id
SELECT id, m = 2.5 FROM a ORDER BY id
SELECT id, m < w FROM a ORDER BY id
SELECT id, l > m FROM a ORDER BY id
SELECT id, s < 'a' FROM a ORDER BY id
SELECT id, s > '\uFF5E' FROM a ORDER BY id
SELECT id, bin < X'80' FROM a ORDER BY id
SELECT id, day < '2024-02-01' FROM a ORDER BY id
SELECT id, day = ts FROM a ORDER BY id
SELECT id, ts < ntz FROM a ORDER BY id
SELECT id, k IN (1, NULL) FROM a ORDER BY id
SELECT id, k NOT IN (1, NULL) FROM a ORDER BY id
SELECT id, k IN (1, 3) FROM a ORDER BY id
SELECT id, k IN (id, 2) FROM a ORDER BY id
SELECT id, d IN (0, double('NaN')) FROM a ORDER BY id
SELECT id, s IN ('', 'it') FROM a ORDER BY id
SELECT id, k BETWEEN 2 AND id FROM a ORDER BY id
SELECT id, b AND k > 1 FROM a ORDER BY id
SELECT id, b OR k > 1 FROM a ORDER BY id
SELECT id, NOT b FROM a ORDER BY id
SELECT id, b IS NOT TRUE FROM a ORDER BY id
SELECT id, k IS DISTINCT FROM 1 FROM a ORDER BY id
SELECT id, CASE k WHEN 1 THEN m WHEN 2 THEN l END FROM a ORDER BY id
SELECT id, CASE WHEN k = 1 THEN 0 ELSE 6 / (k - 1) END FROM a ORDER BY id
SELECT id, if(b, 'y', NULL) FROM a ORDER BY id
SELECT id, coalesce(k, 0.5) FROM a ORDER BY id
SELECT id, nullif(k, 1) FROM a ORDER BY id
SELECT id, nvl2(s, 1, 2L) FROM a ORDER BY id
SELECT id, isnan(d) FROM a ORDER BY id
SELECT id, nanvl(d, 0) FROM a ORDER BY id

-- Text. The sort makes DuckDB compute them.
SELECT id, concat(s, g, NULL) FROM a ORDER BY id
SELECT id, s || k FROM a ORDER BY id
SELECT id, concat_ws('-', s, g, NULL) FROM a ORDER BY id
SELECT id, "x" FROM a ORDER BY id
SELECT id, 'it\'s; "so"' FROM a ORDER BY id
SELECT id, 'a\0b' || g FROM a ORDER BY id
SELECT id, length(s) FROM a ORDER BY id
SELECT id, upper(s) FROM a ORDER BY id
SELECT id, initcap(s) FROM a ORDER BY id
SELECT id, substring(s, 0, 2) FROM a ORDER BY id
SELECT id, substring(s, -3) FROM a ORDER BY id
SELECT id, substring(s FROM 2 FOR 3) FROM a ORDER BY id
SELECT id, left(s, -1) FROM a ORDER BY id
SELECT id, right(s, 2) FROM a ORDER BY id
SELECT id, lpad(s, 4, '*') FROM a ORDER BY id
SELECT id, trim(' ' || s) FROM a ORDER BY id
SELECT id, instr(s, 'p') FROM a ORDER BY id
SELECT id, replace(s, 'p') FROM a ORDER BY id
SELECT id, reverse(s) FROM a ORDER BY id
SELECT id, split(s, 'p') FROM a ORDER BY id
SELECT id, split(s, ' ')[0] FROM a ORDER BY id
SELECT id, split_part(s, 'p', 1) FROM a ORDER BY id
SELECT id, regexp_replace(s, 'p', '_') FROM a ORDER BY id
SELECT id, regexp_extract(s, '(p+)(l)') FROM a ORDER BY id
SELECT id, s LIKE '%p_e' FROM a ORDER BY id
SELECT id, s LIKE '50\\%%' FROM a ORDER BY id
SELECT id, s LIKE 'a%' FROM a ORDER BY id
SELECT id, s LIKE '%ie' FROM a ORDER BY id
SELECT id, s LIKE '%n%' FROM a ORDER BY id
SELECT id, s ILIKE 'a%' FROM a ORDER BY id
SELECT id, s RLIKE 'p{2}' FROM a ORDER BY id
SELECT id, md5(s) FROM a ORDER BY id
SELECT id, md5(bin) FROM a ORDER BY id
SELECT id, ascii(s) FROM a ORDER BY id
SELECT id, format_number(m, 1) FROM a ORDER BY id

-- Dates. The sort makes DuckDB compute them.
SELECT id, day + 1 FROM a ORDER BY id
SELECT id, date_add(day, -k) FROM a ORDER BY id
SELECT id, datediff(day, DATE '2024-01-01') FROM a ORDER BY id
SELECT id, day - INTERVAL 1 DAY FROM a ORDER BY id
SELECT id, day - INTERVAL '1' month FROM a ORDER BY id
SELECT id, ts + INTERVAL 1 MONTH FROM a ORDER BY id
SELECT id, ntz + INTERVAL 90 MINUTES FROM a ORDER BY id
SELECT id, year(day) FROM a ORDER BY id
SELECT id, month(ts) FROM a ORDER BY id
SELECT id, quarter(ntz) FROM a ORDER BY id
SELECT id, day(day) FROM a ORDER BY id
SELECT id, dayofweek(day) FROM a ORDER BY id
SELECT id, weekofyear(day) FROM a ORDER BY id
SELECT id, EXTRACT(dow FROM day) FROM a ORDER BY id
SELECT id, hour(ts) FROM a ORDER BY id
SELECT id, second(ts) FROM a ORDER BY id
SELECT id, trunc(day, 'MM') FROM a ORDER BY id
SELECT id, date_trunc('week', ts) FROM a ORDER BY id
SELECT id, last_day(day) FROM a ORDER BY id
SELECT id, date_format(ts, 'dd MMM yyyy HH:mm') FROM a ORDER BY id
SELECT id, unix_timestamp(ts) FROM a ORDER BY id
SELECT id, to_date(CAST(day AS STRING)) FROM a ORDER BY id
SELECT id, DATE '0001-01-01' FROM a ORDER BY id
SELECT id, TIMESTAMP '1969-12-31 23:59:59.5' FROM a ORDER BY id
SELECT id, X'00ff' FROM a ORDER BY id

-- Nested values. The sort makes DuckDB compute them.
SELECT id, xs FROM n ORDER BY id
SELECT id, words FROM n ORDER BY id
SELECT id, st FROM n ORDER BY id
SELECT id, mp FROM n ORDER BY id
SELECT id, items FROM n ORDER BY id
SELECT id, st.x FROM n ORDER BY id
SELECT id, st.`yz` FROM n ORDER BY id
SELECT id, xs[0] FROM n ORDER BY id
SELECT id, if(size(xs) > 0, xs[0], -1) FROM n ORDER BY id
SELECT id, if(size(xs) > 0, element_at(xs, -1), -1) FROM n ORDER BY id
SELECT id, size(xs) FROM n ORDER BY id
SELECT id, size(mp) FROM n ORDER BY id
SELECT id, mp['a'] FROM n ORDER BY id
SELECT id, mp.c FROM n ORDER BY id
SELECT id, map_keys(mp) FROM n ORDER BY id
SELECT id, map_values(mp) FROM n ORDER BY id
SELECT id, array_contains(xs, 1) FROM n ORDER BY id
SELECT id, items.price FROM n ORDER BY id
SELECT id, items.at FROM n ORDER BY id
SELECT id, concat(xs, array(id)) FROM n ORDER BY id
SELECT id, concat_ws('|', words) FROM n ORDER BY id
SELECT id, array(id, NULL) FROM n ORDER BY id
SELECT id, named_struct('a', id, 'b', xs) FROM n ORDER BY id
SELECT id, struct(id, st) FROM n ORDER BY id
SELECT id, map('k', id) FROM n ORDER BY id
SELECT id, map(id, words) FROM n ORDER BY id
SELECT id, CAST(xs AS STRING) FROM n ORDER BY id
SELECT id, CAST(st AS STRING) FROM n ORDER BY id
SELECT id, CAST(xs AS ARRAY<STRING>) FROM n ORDER BY id
SELECT id, st = named_struct('x', 1, 'yz', 'p') FROM n ORDER BY id
SELECT id, xs = xs FROM n ORDER BY id
SELECT id, coalesce(xs, array(0)) FROM n ORDER BY id
SELECT id, coalesce(mp, map('z', 0)) FROM n ORDER BY id
SELECT id, coalesce(st, named_struct('x', 9, 'yz', 'q')) FROM n ORDER BY id
SELECT id, st IS NULL FROM n ORDER BY id
SELECT id, n.st.x FROM n ORDER BY id

-- Aggregates.
SELECT count(*) FROM a
SELECT g, count(*) FROM a GROUP BY g
SELECT count(k) FROM a
SELECT g, count(k) FROM a GROUP BY g
SELECT count(DISTINCT k) FROM a
SELECT g, count(DISTINCT k) FROM a GROUP BY g
SELECT count(DISTINCT k, g) FROM a
SELECT g, count(DISTINCT k, g) FROM a GROUP BY g
SELECT count(k, b) FROM a
SELECT g, count(k, b) FROM a GROUP BY g
SELECT count(DISTINCT d) FROM a
SELECT g, count(DISTINCT d) FROM a GROUP BY g
SELECT sum(k) FROM a
SELECT g, sum(k) FROM a GROUP BY g
SELECT sum(t) FROM a
SELECT g, sum(t) FROM a GROUP BY g
SELECT sum(l) FROM a
SELECT g, sum(l) FROM a GROUP BY g
SELECT sum(m) FROM a
SELECT g, sum(m) FROM a GROUP BY g
SELECT sum(w) FROM a
SELECT g, sum(w) FROM a GROUP BY g
SELECT sum(f) FROM a
SELECT g, sum(f) FROM a GROUP BY g
SELECT sum(DISTINCT k) FROM a
SELECT g, sum(DISTINCT k) FROM a GROUP BY g
SELECT sum(k) / count(*) FROM a
SELECT g, sum(k) / count(*) FROM a GROUP BY g
SELECT avg(k) FROM a
SELECT g, avg(k) FROM a GROUP BY g
SELECT avg(m) FROM a
SELECT g, avg(m) FROM a GROUP BY g
SELECT avg(w) FROM a
SELECT g, avg(w) FROM a GROUP BY g
SELECT avg(DISTINCT m) FROM a
SELECT g, avg(DISTINCT m) FROM a GROUP BY g
SELECT min(d), max(d) FROM a
SELECT g, min(d), max(d) FROM a GROUP BY g
SELECT min(s), max(s) FROM a
SELECT g, min(s), max(s) FROM a GROUP BY g
SELECT min(b), max(day), min(ts), max(ntz), max(bin) FROM a
SELECT g, min(b), max(day), min(ts), max(ntz), max(bin) FROM a GROUP BY g
SELECT count_if(k > 1) FROM a
SELECT g, count_if(k > 1) FROM a GROUP BY g
SELECT bool_and(b), bool_or(b), every(k > 0) FROM a
SELECT g, bool_and(b), bool_or(b), every(k > 0) FROM a GROUP BY g
SELECT sum(k) FILTER (WHERE b) FROM a
SELECT g, sum(k) FILTER (WHERE b) FROM a GROUP BY g
SELECT stddev(k), stddev_pop(k) FROM a
SELECT g, stddev(k), stddev_pop(k) FROM a GROUP BY g
SELECT variance(m), var_pop(m) FROM a
SELECT g, variance(m), var_pop(m) FROM a GROUP BY g
SELECT covar_pop(k, id), covar_samp(k, id) FROM a
SELECT g, covar_pop(k, id), covar_samp(k, id) FROM a GROUP BY g
SELECT median(k) FROM a
SELECT g, median(k) FROM a GROUP BY g
SELECT percentile(id, 0.25) FROM a
SELECT g, percentile(id, 0.25) FROM a GROUP BY g
SELECT max_by(s, id), min_by(g, -id) FROM a
SELECT g, max_by(s, id), min_by(g, -id) FROM a GROUP BY g
SELECT size(collect_list(k)), size(collect_set(k)) FROM a
SELECT g, size(collect_list(k)), size(collect_set(k)) FROM a GROUP BY g
SELECT sum(NULL) FROM a
SELECT g, sum(NULL) FROM a GROUP BY g
SELECT sum(CASE WHEN b THEN m ELSE 0 END) FROM a
SELECT g, sum(CASE WHEN b THEN m ELSE 0 END) FROM a GROUP BY g
SELECT count(*), sum(k), avg(m), max(s), collect_list(k), count_if(b) FROM a WHERE id < 0
SELECT first(v), last(v, true), any_value(name) FROM b WHERE id = 2
SELECT first(v) IGNORE NULLS FROM b WHERE id IN (3, 4)

-- Grouping.
SELECT upper(g), count(*) FROM a GROUP BY UPPER(a.g)
SELECT upper(g) || '!', count(*) FROM a GROUP BY upper(g)
SELECT k + 1 AS j, count(*) FROM a GROUP BY j
SELECT k % 2 AS k, count(*) FROM a GROUP BY k
SELECT g, k, count(*) FROM a GROUP BY 2, 1
SELECT g, k + 1, max(id) FROM a GROUP BY ALL
SELECT d, count(*) FROM a GROUP BY d HAVING count(*) = 1
SELECT count(*) FROM a GROUP BY d
SELECT g, k, sum(id), grouping(k) FROM a GROUP BY ROLLUP (g, k)
SELECT g, b, count(*) FROM a GROUP BY g, b WITH CUBE
SELECT g, k, count(*) FROM a GROUP BY GROUPING SETS ((g), (k), ())
SELECT g, sum(id) AS total FROM a GROUP BY g HAVING total > 6
SELECT g, sum(id) AS id FROM a GROUP BY g HAVING max(k) > 2
SELECT sum(id) FROM a HAVING count(*) > 100
SELECT g FROM a GROUP BY g ORDER BY sum(id) DESC, g
SELECT g, sum(id) AS id FROM a GROUP BY g ORDER BY id, g
SELECT id, count(*) FROM a GROUP BY g
SELECT id FROM a WHERE sum(k) > 1
SELECT sum(max(k)) FROM a
SELECT st, count(*) FROM n GROUP BY st
SELECT st.x, count(*) FROM n GROUP BY st
SELECT xs, count(*) FROM n GROUP BY xs
SELECT DISTINCT g FROM a
SELECT DISTINCT k, b FROM a ORDER BY k DESC, b
SELECT 1 FROM a GROUP BY 1

-- Order and limits.
SELECT k, id FROM a ORDER BY k, id
SELECT k, id FROM a ORDER BY k DESC, id
SELECT k, id FROM a ORDER BY k NULLS LAST, id DESC
SELECT k, id FROM a ORDER BY k DESC NULLS FIRST, 2
SELECT id FROM a ORDER BY d, id
SELECT id FROM a ORDER BY s
SELECT id FROM a ORDER BY bin, id
SELECT id FROM a ORDER BY w DESC
SELECT id FROM a ORDER BY b, id
SELECT -id AS id FROM a ORDER BY id
SELECT -id AS id FROM a ORDER BY a.id
SELECT id AS x FROM a ORDER BY x % 3, x
SELECT id FROM a ORDER BY upper(g), id LIMIT 4
SELECT id FROM a ORDER BY id LIMIT 2 OFFSET 3
SELECT id FROM a ORDER BY id LIMIT 0
SELECT id FROM a ORDER BY 2
SELECT * FROM (SELECT id FROM a ORDER BY id DESC LIMIT 3) WHERE id < 7
SELECT count(*) FROM (SELECT id FROM a LIMIT 3) WHERE id > 0

-- Select lists.
SELECT * FROM a
SELECT * EXCEPT (bin, a.s) FROM a
SELECT b.*, a.g FROM a JOIN b ON a.id = b.id
SELECT st.* FROM n
SELECT id + 1 AS x, x * 2 FROM a
SELECT id, id FROM a ORDER BY 1
SELECT ID, A.K FROM A
SELECT k FROM a, b
SELECT nothing FROM a
SELECT 1 + 1, 'a' 'b'
SELECT * FROM VALUES (1, 'a'), (2.5, NULL) AS t(x, y)
VALUES 1, 2L
SELECT sum(id) FROM range(10)
SELECT * FROM range(10, 0, -3)
SELECT x FROM (SELECT id FROM a) t(x) WHERE x > 5

-- Joins.
SELECT a.id, b.id FROM a JOIN b ON a.k = b.k
SELECT a.id, b.id FROM a JOIN b ON a.k = b.k AND b.v > 10 AND a.g = 'x'
SELECT a.id, b.id FROM a JOIN b ON a.k = b.k WHERE b.v IS NULL AND (a.b IS NULL OR a.id > 5)
SELECT * FROM (SELECT k, g FROM a) x JOIN b USING (k)
SELECT a.id, b.id FROM a LEFT JOIN b ON a.k = b.k
SELECT a.id, b.id FROM a LEFT JOIN b ON a.k = b.k AND b.v > 10 AND a.g = 'x'
SELECT a.id, b.id FROM a LEFT JOIN b ON a.k = b.k WHERE b.v IS NULL AND (a.b IS NULL OR a.id > 5)
SELECT * FROM (SELECT k, g FROM a) x LEFT JOIN b USING (k)
SELECT a.id, b.id FROM a RIGHT JOIN b ON a.k = b.k
SELECT a.id, b.id FROM a RIGHT JOIN b ON a.k = b.k AND b.v > 10 AND a.g = 'x'
SELECT a.id, b.id FROM a RIGHT JOIN b ON a.k = b.k WHERE b.v IS NULL AND (a.b IS NULL OR a.id > 5)
SELECT * FROM (SELECT k, g FROM a) x RIGHT JOIN b USING (k)
SELECT a.id, b.id FROM a FULL OUTER JOIN b ON a.k = b.k
SELECT a.id, b.id FROM a FULL OUTER JOIN b ON a.k = b.k AND b.v > 10 AND a.g = 'x'
SELECT a.id, b.id FROM a FULL OUTER JOIN b ON a.k = b.k WHERE b.v IS NULL AND (a.b IS NULL OR a.id > 5)
SELECT * FROM (SELECT k, g FROM a) x FULL OUTER JOIN b USING (k)
SELECT id FROM a LEFT SEMI JOIN b ON a.k = b.k
SELECT id FROM a LEFT SEMI JOIN b ON a.k = b.k AND a.id > 1 AND b.v < 30
SELECT * FROM b LEFT SEMI JOIN a USING (k)
SELECT id FROM a ANTI JOIN b ON a.k = b.k
SELECT id FROM a ANTI JOIN b ON a.k = b.k AND a.id > 1 AND b.v < 30
SELECT * FROM b ANTI JOIN a USING (k)
SELECT a.id, b.id FROM a JOIN b ON a.k <=> b.k
SELECT a.id, b.id FROM a JOIN b ON a.m < b.p
SELECT a.id, b.id FROM a LEFT JOIN b ON length(a.s) = b.v
SELECT a.id, b.id FROM a LEFT JOIN b ON false
SELECT a.id, b.id FROM a JOIN b ON a.m = b.p
SELECT k, x.k, y.k FROM a x FULL JOIN b y USING (k)
SELECT * FROM b NATURAL JOIN (SELECT id, k, g FROM a)
SELECT count(*) FROM a CROSS JOIN b, n
SELECT x.id, y.id FROM a x, a y WHERE x.d = y.d AND x.id <= y.id
SELECT a.id, b.name, n.xs FROM a LEFT JOIN (b JOIN n ON b.id = n.id) ON a.k = b.k WHERE a.id < 6
SELECT a.id, one FROM a LEFT JOIN (SELECT id, 1 AS one FROM b) c ON a.id = c.id
SELECT a.id FROM a LEFT JOIN b ON a.id = b.id WHERE 1 = 0

-- Subqueries.
SELECT id, (SELECT max(v) FROM b) FROM a
SELECT id, (SELECT sum(p) FROM b WHERE b.k = a.k) FROM a
SELECT id, (SELECT count(*) FROM b WHERE b.k = a.k) FROM a
SELECT id, (SELECT v FROM b) FROM a
SELECT id, (SELECT v FROM b WHERE id < 0) FROM a
SELECT id FROM a WHERE k IN (SELECT k FROM b)
SELECT id FROM a WHERE k NOT IN (SELECT k FROM b)
SELECT id FROM a WHERE k NOT IN (SELECT k FROM b WHERE k IS NOT NULL)
SELECT id FROM a WHERE k NOT IN (SELECT k FROM b WHERE false)
SELECT id, k IN (SELECT k FROM b WHERE k < 3) FROM a WHERE k IS NOT NULL
SELECT id FROM a WHERE EXISTS (SELECT * FROM b WHERE b.k = a.k AND v > 10)
SELECT id FROM a WHERE NOT EXISTS (SELECT 1 FROM b WHERE b.k = a.k) OR id = 1
SELECT id FROM a WHERE m > (SELECT avg(p) FROM b WHERE b.k = a.k)
SELECT g FROM a GROUP BY g HAVING sum(id) > (SELECT min(v) FROM b)
SELECT id FROM a WHERE EXISTS (SELECT 1 FROM b WHERE upper(name) = upper(name) AND b.id = a.id + 3)
WITH c AS (SELECT k, count(*) AS c FROM a GROUP BY k) SELECT x.k, y.k FROM c x JOIN c y ON x.c = y.c AND x.k < y.k
WITH a AS (SELECT id + 1 AS id FROM a), c(z) AS (SELECT id * 2 FROM a) SELECT z FROM c
SELECT (WITH c AS (SELECT 1 AS x) SELECT max(x) FROM c)

-- Set operations.
SELECT k FROM a UNION SELECT k FROM b
SELECT k FROM a UNION ALL SELECT p FROM b
SELECT k FROM a INTERSECT SELECT k FROM b
SELECT k FROM a INTERSECT ALL SELECT k FROM b
SELECT k FROM a EXCEPT SELECT k FROM b
SELECT k FROM a EXCEPT ALL SELECT k FROM b
SELECT k FROM b MINUS SELECT k FROM a
SELECT 1 UNION SELECT 2 INTERSECT SELECT 3
SELECT id FROM a UNION SELECT v FROM b ORDER BY id DESC LIMIT 3
SELECT day FROM a UNION ALL SELECT ts FROM a
SELECT NULL UNION ALL SELECT 'a'
SELECT xs FROM n UNION ALL SELECT array(1L)
SELECT id, k FROM a UNION SELECT id FROM b
(SELECT id FROM a ORDER BY id LIMIT 1) UNION ALL (SELECT id FROM b ORDER BY id DESC LIMIT 1)

-- Windows.
SELECT id, row_number() OVER (ORDER BY k, id) FROM b
SELECT id, rank() OVER (ORDER BY k) FROM b
SELECT id, dense_rank() OVER (ORDER BY k DESC) FROM b
SELECT id, percent_rank() OVER (ORDER BY v) FROM b
SELECT id, cume_dist() OVER (PARTITION BY k ORDER BY v) FROM b
SELECT id, ntile(4) OVER (ORDER BY id) FROM b
SELECT id, lag(v) OVER (ORDER BY id) FROM b
SELECT id, lead(v, 2, -1) OVER (ORDER BY id) FROM b
SELECT id, lag(v) IGNORE NULLS OVER (ORDER BY id) FROM b
SELECT id, nth_value(name, 2) OVER (ORDER BY id) FROM b
SELECT id, first_value(k) OVER (ORDER BY k) FROM b
SELECT id, last(v) OVER (ORDER BY id) FROM b
SELECT id, last(v, true) OVER (ORDER BY id) FROM b
SELECT id, sum(v) OVER () FROM b
SELECT id, sum(v) OVER (ORDER BY k) FROM b
SELECT id, sum(p) OVER (PARTITION BY k) FROM b
SELECT id, avg(p) OVER (ORDER BY id ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING) FROM b
SELECT id, count(v) OVER (ORDER BY id ROWS 2 PRECEDING) FROM b
SELECT id, sum(id) OVER (ORDER BY v RANGE BETWEEN 10 PRECEDING AND CURRENT ROW) FROM b
SELECT id, max(v) OVER (ORDER BY id ROWS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING) FROM b
SELECT id, collect_list(v) OVER (ORDER BY id) FROM b
SELECT id, v / sum(v) OVER (PARTITION BY upper(name) < 'P') FROM b
SELECT id, row_number() OVER () FROM b
SELECT id, sum(v) OVER w, rank() OVER w FROM b WINDOW w AS (PARTITION BY k ORDER BY id)
SELECT k, sum(v), rank() OVER (ORDER BY sum(v) DESC), sum(sum(v)) OVER () FROM b GROUP BY k HAVING k IS NOT NULL
SELECT id FROM (SELECT id, row_number() OVER (PARTITION BY k ORDER BY id DESC) AS r FROM b) WHERE r = 1 AND id < 6
SELECT id, count(*) OVER (ORDER BY ts RANGE BETWEEN INTERVAL 30 DAYS PRECEDING AND CURRENT ROW) FROM a
SELECT id FROM b WHERE rank() OVER (ORDER BY id) = 1

-- Generators.
SELECT id, explode(xs) FROM n
SELECT id, explode_outer(xs) AS x FROM n
SELECT id, posexplode(words) AS (p, w) FROM n
SELECT id, posexplode_outer(xs) FROM n
SELECT id, explode(mp) FROM n
SELECT id, inline(items) FROM n
SELECT id, x FROM n LATERAL VIEW explode(xs) t AS x WHERE x > 1 AND id < 4
SELECT id, t.x, w FROM n LATERAL VIEW OUTER explode(xs) t AS x LATERAL VIEW explode(words) u AS w
SELECT item.name, sum(item.price) FROM (SELECT explode(items) AS item FROM n) GROUP BY 1
SELECT id, explode(split(s, ' ')) FROM a WHERE id < 4
SELECT * FROM explode(array(1, 2))
-- Time windows, constant keys, and what is handed down to the readers.
SELECT window.start, window.end, count(*) FROM VALUES (TIMESTAMP '1969-12-31 23:58:00'), (TIMESTAMP '2024-01-01 00:05:00'), (NULL) AS v(t) GROUP BY window(t, '10 minutes', '4 minutes', '1 minute')
SELECT window(t, '1 day'), count(*) FROM VALUES (TIMESTAMP_NTZ '2024-01-01 00:05:00'), (TIMESTAMP_NTZ '1900-01-01 23:00:00') AS v(t) GROUP BY window(t, '1 day')
SELECT window(t, '1 week') AS w, t FROM VALUES (DATE '2024-01-01'), (NULL) AS v(t)
SELECT 1 AS one, round(avg(m), 1) FROM a GROUP BY one
SELECT count(*) FROM (SELECT * FROM (SELECT a.*, b.id AS other FROM a JOIN b ON a.id = b.id ORDER BY 1 DESC LIMIT 2))
SELECT a.id, b.id FROM a LEFT JOIN b ON a.id = b.id WHERE (a.id = 1 AND b.id = 1) OR (a.id > 2 AND b.id IS NULL)
SELECT count(*) FROM a WHERE k > 1
SELECT n + 1 AS n FROM (SELECT count(1) AS n FROM a) WHERE n > 100
SELECT * FROM (SELECT id, m FROM a UNION ALL SELECT k, p FROM b WHERE v > 5 UNION ALL SELECT 1, NULL) WHERE id < 3
SELECT count(*) FROM (SELECT id FROM a UNION ALL SELECT id FROM b) WHERE id > 2
SELECT coalesce(name, 'none') || s AS x, 10 / nullif(v, 0) AS y, 1 AS one FROM a LEFT JOIN b USING (id) ORDER BY a.id DESC LIMIT 4
SELECT a.id, array(f, 1F)[0] AS x, array(bin)[0] AS y FROM a JOIN b ON a.k = b.k
SELECT max(length(s)) AS x, min(upper(substr(s, 2)) || 'x') AS y, sum(len(g)) AS z FROM a
SELECT max(mp['a']) AS a, count(mp['b']) AS b, sum(element_at(mp, 'c')) AS c, max(size(map_keys(mp))) AS d, count(map_values(mp)) AS e FROM n
SELECT sum(CASE WHEN size(xs) > 1 THEN xs[1] + element_at(xs, -1) END) AS x FROM n
SELECT sum(xs[2]) AS x FROM n
SELECT max(string(map(id, mp))) AS x, count(map(id, xs)[1]) AS y FROM n
SELECT id, pos, key, value FROM n LATERAL VIEW OUTER posexplode(mp) AS pos, key, value
SELECT g IN ('x', 'y') AS x, count(*) AS n FROM a GROUP BY g in ('x','y')
SELECT g IN ('x', 'y') AS x, count(*) AS n FROM a GROUP BY g IN ('X', 'y')
SELECT concat_ws('-', name, 'x') AS x, count(*) AS n FROM a LEFT JOIN b ON a.id = b.id AND concat_ws('', name) <> upper(g) GROUP BY 1
SELECT concat_ws('-', g, 'x') AS x, max(concat_ws('', name)) AS n FROM a FULL JOIN b ON a.id = b.v GROUP BY 1
SELECT upper(g) AS x, max(substr(s, 2)) AS y, min(day(ts)) AS z FROM a JOIN b ON lower(g) < name GROUP BY ROLLUP (upper(g))
SELECT id FROM a WHERE EXISTS (SELECT 1 FROM b WHERE substr(name, 1, 1) > lower(a.g))
SELECT max(concat_ws('', g)) AS x FROM b LEFT JOIN (SELECT id, g FROM a WHERE id > 3) USING (id) WHERE id < 3
SELECT id, min(d / 3) AS a, min(d % 2) AS b, min(l % 7) AS c, min(t % 3Y) AS e, min(f % 2) AS h, min(t / 2) AS i FROM a GROUP BY id
SELECT r.id, low FROM range(300) r JOIN (SELECT id * 5 AS low, nullif(id * 5 + 2, 12) AS high FROM range(50)) ON r.id BETWEEN low AND high
SELECT r.id, low FROM range(300) r FULL JOIN (SELECT id * 7 / 2 AS low, id * 7 / 2 + 1 AS high FROM range(100)) ON r.id > low AND r.id <= high
SELECT upper(g) AS x, max(substr(s, 2)) AS y, min(day(ts)) AS z FROM a JOIN b ON lower(g) > name GROUP BY ROLLUP (upper(g))
SELECT g, count(*) AS n FROM a WHERE id < 0 GROUP BY GROUPING SETS ((g), ())
SELECT g, count(*) AS n FROM a WHERE id < 0 GROUP BY g WITH CUBE

-- CHAR
SELECT * FROM c
SELECT id, three = 'ab', 'ab' <> three, three = 'abc', three <=> 'ab    ', three > 'ab', three <= 'abcd', three = '', three = NULL, five = 'é', p = 'x', p = '' FROM c
SELECT id, three IN ('ab', 'abc'), three IN ('abc  ', 'x'), CASE three WHEN 'ab' THEN 1 END, three = concat('a', 'b') FROM c ORDER BY id
SELECT id, three = five, three < five, three = s, three IN (five), three IN (s, 'ab'), CAST(three AS STRING) = 'ab', upper(three) = 'AB', three LIKE 'ab' FROM c
SELECT id FROM c WHERE p = 'x' OR p = 'xy'
SELECT x.id, y.id FROM c x JOIN c y ON x.three = y.five AND y.five <> 'abc'
SELECT code, count(*) FROM (SELECT three AS code FROM c ORDER BY id LIMIT 3) GROUP BY code HAVING code = 'ab'
SELECT id FROM (SELECT id, three FROM c) WHERE three = 'ab'
SELECT id FROM copied WHERE three = 'ab' AND five <> 'ab'
SELECT id FROM (SELECT id, three FROM c UNION ALL SELECT id, three FROM copied) WHERE three = 'ab'
