-- One row of NULLs, then ordinary values, limits and oddities.
SELECT id, b, TINYINT(y) y, INT(i) i, INT(n) n, BIGINT(l) l, FLOAT(d) f, DOUBLE(d) d, CAST(m AS DECIMAL(10,2)) m,
  CAST(w AS DECIMAL(38,10)) w, s, t, num, BINARY(s) bin, DATE(ts) dt, TIMESTAMP(ts) ts, CAST(ts AS TIMESTAMP_NTZ) ntz, txt,
  IF(id = 0, NULL, array(INT(i), INT(n), NULL)) arr, IF(id = 0, NULL, map('a', INT(i), 'b', NULL)) mp,
  IF(id = 0, NULL, named_struct('x', INT(i), 'y', s)) st
FROM VALUES
  (0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
  (1, true, '1', '7', '2', '100', '1.5', '12.35', '1.5', 'Hello wORLD', 'o', '12', '2024-02-29 13:45:56.123456', '2024-03-10'),
  (2, false, '0', '0', '0', '0', '0.0', '0', '0', '', '', ' 1.50 ', '1970-01-01 00:00:00', '2024-03-10 02:30:00 America/New_York'),
  (3, true, '-128', '-2147483648', '-1', '-9223372036854775808', '-0.0', '-99999999.99', '-9999999999999999999999999999.9999999999', '  pad  ', ' ', '-9223372036854775808', '1969-12-31 23:59:59.999999', '2024-3-1T1:2:3.1234567+05:30'),
  (4, false, '127', '2147483647', '3', '9223372036854775807', 'NaN', '99999999.99', '9999999999999999999999999999.9999999999', 'ÄßİÉ 😀ǆx', '😀', 'NaN', '9999-12-31 23:59:59', '2023-02-29'),
  (5, true, '-7', '-25', '-3', '-35', 'Infinity', '-2.50', '-0.0000000005', 'a,b,,c', ',', '1e3', '0001-01-01 00:00:00', '2024'),
  (6, NULL, '5', '15', '1', '3000000000', '-2.5', '0.05', '123456789.123456789', '50%_off\\', '%', 'true', '2021-01-03 08:05:09', 'yesterday?'),
  (7, true, '2', '1', '20', '1700000000', '1.0E20', '1', '2.5', 'aaa', 'aa', '2147483648', '1582-10-10 12:00:00.5', '2024-01-31 10:00:00Z')
  AS edges(id, b, y, i, n, l, d, m, w, s, t, num, ts, txt)
