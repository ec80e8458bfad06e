-- Expressions over the columns of edges.sql, separated by " ; ".
1 ; 10L ; 5S ; 5Y ; 1.50 ; 0.05 ; 1.5BD ; 1e3 ; 1.5F ; 2D ; -2147483648 ; 2147483648 ; -9223372036854775808 ; 9223372036854775808 ; NULL
'a\'b\n\u00e4\\' ; "x" 'y' ; r'a\b' ; X'0aFF' ; DATE '2024-1-5' ; TIMESTAMP '2024-03-10 10:00:00+01:00' ; TIMESTAMP_NTZ '2024-03-10 10:00:00' ; 1 + 2 * 3 - 4 ; NOT b = false
i + n ; i - n ; i * n ; i / n ; i % n ; i div n ; y + y ; y * 2 ; l + i ; l * n ; l div n ; l % n ; -i ; -l ; -y ; +i ; ~i ; i & n ; i | n ; i ^ l
d + i ; f + f ; f * i ; f / f ; d / n ; d % n ; -d ; m + m ; m - i ; m * m ; m * 2 ; m / n ; m / 3 ; m % n ; m div n ; m + 0.005 ; m * d ; m + l ; -m
w + w ; w * m ; w / m ; w - 1 ; w % m ; -w ; num + 1 ; num * 1.5 ; i + NULL ; m + NULL ; b + 1 ; dt + n ; dt - n ; n + dt
dt + INTERVAL 1 MONTH ; dt - INTERVAL '3' DAY ; dt + INTERVAL 2 HOURS ; ts - INTERVAL 1 YEAR ; ntz + INTERVAL 90 MINUTES ; INTERVAL 1 DAY + ts ; ts + INTERVAL '1 day 2 hours'
i = n ; i == l ; i <> n ; i != y ; i < d ; d <= f ; d = d ; d > 1e300 ; d = 0 ; f = 1.5 ; m >= i ; m = 12.35 ; w > m ; l > m ; s < t ; s > 'Z' ; bin < X'61' ; b < true
i <=> n ; s <=> NULL ; num = 12 ; num > 1.5 ; dt = '2024-02-29' ; dt < ts ; ts = ntz ; ts > '2021-01-03' ; dt = 5 ; arr < array(7, 3) ; st = named_struct('x', 7, 'y', 'Hello wORLD') ; mp = mp
b AND i > 0 ; b OR i > 0 ; NOT b ; !b ; n <> 0 AND 10 / n > 1 ; n = 0 OR 10 / n > 1 ; b IS TRUE ; b IS NOT FALSE ; b IS UNKNOWN ; i IS NULL ; st IS NOT NULL ; i IS DISTINCT FROM n ; i IS NOT DISTINCT FROM NULL
i BETWEEN n AND 10 ; d NOT BETWEEN 0 AND 2 ; i IN (0, 7) ; i NOT IN (0, NULL) ; i IN (7, NULL) ; i IN (n, l) ; d IN (0, double('NaN')) ; s IN ('', 'aaa') ; m IN (1, 12.35) ; dt IN ('2024-02-29')
s LIKE 'H%' ; s LIKE '%a' ; s LIKE '%,%' ; s LIKE '_a_' ; s LIKE '%\%\_%' ; s NOT LIKE '' ; s LIKE '%' ; s LIKE 'Ä___ __x' ; s LIKE t ; s LIKE '50!%%' ESCAPE '!' ; s ILIKE 'hello%' ; s RLIKE '^a.*c$' ; s LIKE '%l%o%D'
like(s, 'a%') ; ilike(s, 'A%') ; rlike(s, 'a+') ; regexp(s, '\\d') ; regexp_like(s, t) ; startswith(s, t) ; endswith(s, t) ; contains(s, t)
CASE WHEN i > 0 THEN 'up' WHEN i < 0 THEN 'down' END ; CASE n WHEN 0 THEN 0 ELSE 10 / n END ; CASE WHEN b THEN m ELSE i END ; CASE WHEN b THEN arr END ; if(b, i, l) ; if(b, dt, ts)
coalesce(i, 0) ; coalesce(NULL, s, 'x') ; coalesce(m, w) ; coalesce(f, i) ; nvl(i, d) ; ifnull(s, '') ; nvl2(i, 1, 2.5) ; nullif(i, 0) ; nullif(s, t) ; isnull(d) ; isnotnull(d) ; isnan(d) ; isnan(f) ; nanvl(d, 0)
greatest(i, n, 3) ; greatest(d, 1) ; least(s, t) ; least(m, NULL) ; least(dt, DATE '2000-01-01')
CAST(i AS TINYINT) ; CAST(l AS INT) ; CAST(l AS FLOAT) ; CAST(l AS DOUBLE) ; CAST(i AS DECIMAL(5,2)) ; CAST(l AS DECIMAL(20,0)) ; CAST(i AS BOOLEAN) ; CAST(i AS STRING) ; CAST(l AS TIMESTAMP) ; CAST(i AS DATE)
CAST(d AS INT) ; CAST(d AS BIGINT) ; CAST(d AS FLOAT) ; CAST(f AS DOUBLE) ; CAST(d AS DECIMAL(4,0)) ; CAST(f AS DECIMAL(30,3)) ; CAST(d AS BOOLEAN) ; CAST(d AS STRING) ; CAST(f AS STRING) ; CAST(b AS INT) ; CAST(b AS DOUBLE) ; CAST(b AS STRING)
CAST(m AS INT) ; CAST(m AS DECIMAL(9,1)) ; CAST(m AS DECIMAL(4,0)) ; CAST(m AS DECIMAL(30,8)) ; CAST(m AS DOUBLE) ; CAST(m AS FLOAT) ; CAST(m AS STRING) ; CAST(w AS STRING) ; CAST(w AS BIGINT) ; CAST(w AS DOUBLE) ; CAST(w AS DECIMAL(18,9)) ; CAST(m AS BOOLEAN)
CAST(num AS INT) ; CAST(num AS BIGINT) ; CAST(num AS DOUBLE) ; CAST(num AS FLOAT) ; CAST(num AS DECIMAL(12,1)) ; CAST(num AS BOOLEAN) ; CAST(txt AS DATE) ; CAST(txt AS TIMESTAMP) ; CAST(txt AS TIMESTAMP_NTZ) ; CAST(s AS BINARY) ; CAST(bin AS STRING)
CAST(dt AS STRING) ; CAST(ts AS STRING) ; CAST(ntz AS STRING) ; CAST(ts AS DATE) ; CAST(dt AS TIMESTAMP) ; CAST(ntz AS TIMESTAMP) ; CAST(ts AS BIGINT) ; CAST(ts AS DOUBLE) ; CAST(arr AS ARRAY<STRING>) ; CAST(arr AS STRING) ; CAST(mp AS STRING) ; CAST(st AS STRING)
CAST(st AS STRUCT<a: BIGINT, b: STRING>) ; CAST(mp AS MAP<STRING, DOUBLE>) ; TRY_CAST(num AS INT) ; TRY_CAST(l AS INT) ; TRY_CAST(d AS DECIMAL(3,1)) ; TRY_CAST(txt AS TIMESTAMP) ; i::STRING ; bigint(i) ; date(ts)
abs(i) ; abs(d) ; abs(m) ; abs(w) ; negative(i) ; positive(m) ; mod(i, n) ; pmod(i, n) ; pmod(d, n) ; pmod(m, n) ; div(l, n) ; sign(d) ; signum(i)
round(d) ; round(f, 1) ; round(m, 1) ; round(m, -1) ; round(m, 5) ; round(w, 3) ; round(i, -1) ; round(l) ; bround(d) ; bround(m) ; bround(i, -1) ; floor(d) ; floor(m) ; floor(i) ; ceil(d) ; ceil(w) ; ceiling(f)
sqrt(d) ; cbrt(i) ; exp(d) ; ln(d) ; log(d) ; log(2, i) ; log10(i) ; log2(i) ; pow(d, n) ; power(2, n) ; sin(d) ; cos(d) ; tan(d) ; asin(d) ; acos(d) ; atan(d) ; atan2(d, n) ; degrees(d) ; radians(i) ; pi() ; rand() < 1 ; random() >= 0
length(s) ; length(bin) ; len(i) ; char_length(s) ; character_length(t) ; octet_length(s) ; upper(s) ; ucase(t) ; lower(s) ; lcase(t) ; initcap(s) ; reverse(s) ; ascii(s) ; ascii(t)
trim(s) ; ltrim(s) ; rtrim(s) ; trim(t, s) ; ltrim('a,', s) ; rtrim('x😀ǆ', s) ; substring(s, n) ; substring(s, n, 2) ; substr(s, i, n) ; substring(s, -20, 15) ; substring(bin, 2, 3) ; left(s, n) ; right(s, n) ; repeat(t, n)
lpad(s, n) ; lpad(s, 14, t) ; rpad(s, 9, '😀-') ; replace(s, t) ; replace(s, t, '-') ; translate(s, 'la😀l', '1é') ; instr(s, t) ; locate(t, s) ; locate(t, s, n) ; position('a', s) ; split_part(s, t, n) ; substring_index(s, t, n)
concat(s, t) ; concat(i, '-', dt) ; concat(bin, bin) ; concat(arr, array(1)) ; s || t || m ; concat_ws(t, s, NULL, i) ; concat_ws('-', array(s, t), s) ; md5(s) ; sha(bin) ; sha1(s) ; sha2(s, 256) ; sha2(s, 1) ; length(uuid())
regexp_replace(s, '([aeo])', '<$1>') ; regexp_extract(s, '(\\w+) (\\w+)', 2) ; regexp_extract(s, '([a-z]+)') ; regexp_extract(s, 'a', 1) ; split(s, ',') ; split(s, t, 2) ; split(s, '')
year(dt) ; year(ts) ; year(txt) ; quarter(dt) ; month(ntz) ; day(ts) ; dayofmonth(dt) ; dayofyear(dt) ; dayofweek(dt) ; weekday(dt) ; weekofyear(dt) ; hour(ts) ; hour(dt) ; hour(txt) ; minute(ntz) ; second(ts) ; EXTRACT(YEAR FROM ts) ; EXTRACT(week FROM dt)
last_day(dt) ; date_add(dt, n) ; dateadd(ts, 1) ; date_sub(dt, n) ; add_months(dt, n) ; datediff(dt, DATE '2000-01-01') ; date_diff(ts, dt) ; make_date(2023, n, 29) ; unix_date(dt)
trunc(dt, 'YEAR') ; trunc(dt, 'quarter') ; trunc(dt, 'MM') ; trunc(dt, 'week') ; trunc(dt, 'day') ; date_trunc('month', ts) ; date_trunc('DAY', ts) ; date_trunc('hour', ntz) ; date_trunc('millisecond', ts) ; date_trunc('year', dt) ; date_trunc('x', ts)
date_format(ts, 'yyyy-MM-dd HH:mm:ss.SSS') ; date_format(dt, 'yy/M/d EEE MMMM') ; date_format(ts, "hh a 'y' D XXX") ; date_format(ntz, 'yyyy-MM-dd-HH') ; date_format(ts, 'YYYY') ; from_unixtime(i) ; from_unixtime(n, 'HH:mm:ss')
to_date(txt) ; to_date(txt, 'yyyy-MM-dd') ; to_date('31/01/2024', 'dd/MM/yyyy') ; to_timestamp(txt) ; to_timestamp(txt, 'yyyy') ; to_timestamp(txt, 'yyyy-MM-dd HH:mm:ssX') ; unix_timestamp(ts) ; to_unix_timestamp(txt, 'yyyy-MM-dd')
unix_seconds(ts) ; unix_millis(ts) ; unix_micros(ts) ; timestamp_seconds(i) ; timestamp_seconds(m) ; timestamp_millis(l) ; timestamp_micros(i) ; current_date() > DATE '2020-01-01' ; current_timestamp >= now()
array(i, l) ; array() ; map(n, s) ; map('a', 1, 'a', 2) ; struct(i, s, 1) ; named_struct('a', i, 'b', arr) ; size(arr) ; cardinality(mp) ; array_size(arr) ; arr[0] ; arr[n] ; element_at(arr, n) ; mp['a'] ; mp[t] ; element_at(mp, 'b') ; mp.a
st.x ; st['y'] ; array(st, st).x ; map_keys(mp) ; map_values(mp) ; array_contains(arr, 7) ; array_contains(array(i, n), l) ; map_contains_key(mp, 'b') ; parse_json(num) ; parse_json('{"b": 1.50, "a": [1e2, "ä\\n", null]}')
format_number(d, 'USD ,###') ; format_number(w, '') ; format_number(i, '00.0%') ; format_number(d, 2) ; format_number(w, 0) ; format_number(l, -1) ; format_number(i, 3)
