-- The tables that queries.sql reads. Each statement runs on Silt, and Spark reads the result.
CREATE TABLE a (id INT, k INT, g STRING, t TINYINT, l BIGINT, d DOUBLE, f FLOAT, m DECIMAL(7,2), w DECIMAL(30,6), s STRING, b BOOLEAN, day DATE, ts TIMESTAMP, ntz TIMESTAMP_NTZ, bin BINARY);
INSERT INTO a VALUES
  (1, 1, 'x', 1, 10, 1.5, 0.1, 10.25, 1.000001, 'apple', true, '2024-01-31', '2024-01-31 23:59:59.999999', '2024-03-10 02:30:00', X'00ff'),
  (2, 1, 'x', -128, -20, -2.5, -0.0, -3.35, -99999999999999999999.5, 'Apple pie', false, '2024-02-29', '1969-12-31 12:00:00', '1500-01-01 00:00:00', X''),
  (3, 2, 'y', 127, 9223372036854775807, double('NaN'), float('NaN'), 99999.99, 0.5, '', NULL, '0001-01-01', '2024-06-01 00:00:00', NULL, X'61'),
  (4, 2, 'y', 0, 0, 0.0, 3.5, 0, 0, 'ünï \U0001F600', true, '9999-12-31', NULL, '2024-06-01 10:00:00', NULL),
  (5, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
  (6, 3, 'X', 7, 7, -0.0, 1e30, 0.05, 123456.654321, '50%_\\ it\'s', false, '2024-01-07', '2024-01-07 08:00:00', '2024-01-07 08:00:00', X'7f80'),
  (7, 3, 'x', 7, 7, 1e300, 2.5, 2.50, 2.5, '12', true, '2023-12-31', '2023-12-31 00:00:00', '2023-12-31 00:00:00', X'61');
CREATE TABLE b (id INT, k BIGINT, name STRING, v INT, p DECIMAL(5,1));
INSERT INTO b VALUES (1, 1, 'one', 10, 1.5), (2, 1, 'uno', 20, 2.5), (3, 2, 'two', NULL, 0.1), (4, 4, 'four', 40, NULL), (5, NULL, 'none', 20, -7.7), (6, 4, NULL, 5, 1.5);
CREATE TABLE n (id INT, xs ARRAY<INT>, words ARRAY<STRING>, st STRUCT<x: INT, `yz`: STRING>, mp MAP<STRING, INT>, items ARRAY<STRUCT<name: STRING, price: DECIMAL(20,2), at: TIMESTAMP>>);
INSERT INTO n VALUES
  (1, array(3, 1, 2), array('a', NULL, 'q"\\'), named_struct('x', 1, 'yz', 'p'), map('a', 1, 'b', NULL), array(named_struct('name', 'n', 'price', 123456789012345678.91, 'at', TIMESTAMP '2024-01-01 01:02:03.5'))),
  (2, array(), array(), named_struct('x', NULL, 'yz', NULL), map(), array()),
  (3, NULL, NULL, NULL, NULL, NULL),
  (4, array(NULL, 5), array('b'), named_struct('x', 1, 'yz', 'p'), map('c', 3), array(NULL, named_struct('name', NULL, 'price', 1, 'at', NULL)));
CREATE TABLE c (id INT, three CHAR(3), five CHAR(5), s STRING, p CHAR(2)) PARTITIONED BY (p);
INSERT INTO c VALUES (1, 'ab', 'ab', 'ab', 'x'), (2, 'abc', 'abc', 'abc', 'xy'), (3, '', 'é', '', ''), (4, NULL, NULL, NULL, NULL);
CREATE TABLE copied AS SELECT id, three, CAST(five AS STRING) AS five FROM c;
