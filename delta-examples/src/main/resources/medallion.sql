CREATE OR REFRESH MATERIALIZED VIEW departments
AS SELECT department_id, department FROM read_files('${input}/departments.csv');

CREATE OR REFRESH MATERIALIZED VIEW products
AS SELECT product_id, product, department_id, price
FROM read_files('${input}/products.csv', schemaHints => 'price DECIMAL(9,2)');

CREATE OR REFRESH STREAMING TABLE orders_bronze
AS SELECT * FROM STREAM read_files('${input}/orders', format => 'json');

CREATE OR REFRESH STREAMING TABLE orders_silver (
  CONSTRAINT has_quantity EXPECT (quantity > 0) ON VIOLATION DROP ROW,
  CONSTRAINT known_product EXPECT (product IS NOT NULL)
)
TBLPROPERTIES ('pipelines.quarantine' = 'orders_dropped')
AS SELECT order_id, product, department, quantity, quantity * price AS amount
FROM STREAM(orders_bronze) LEFT JOIN products USING (product_id) LEFT JOIN departments USING (department_id);

CREATE OR REFRESH MATERIALIZED VIEW product_totals
AS SELECT product, count(*) AS orders, sum(amount) AS revenue FROM orders_silver GROUP BY product;

CREATE OR REFRESH MATERIALIZED VIEW department_totals
AS SELECT department, count(*) AS orders, sum(amount) AS revenue FROM orders_silver GROUP BY department;
