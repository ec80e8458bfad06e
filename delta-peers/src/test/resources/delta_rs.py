"""Serves the tests as delta-rs: one JSON request a line, and one JSON answer for each."""

import json
import sys

import pyarrow as pa
import pyarrow.parquet as pq
from deltalake import DeltaTable, QueryBuilder, write_deltalake


def arrow_named(kind):
    """The type as Arrow programs make it, where a list's elements are called "item"."""
    if pa.types.is_map(kind):
        return pa.map_(arrow_named(kind.key_type), arrow_named(kind.item_type))
    if pa.types.is_list(kind):
        return pa.list_(arrow_named(kind.value_type))
    if pa.types.is_struct(kind):
        return pa.struct([field.with_type(arrow_named(field.type)) for field in kind])
    return kind


def append(table, file, partition_by, properties):
    rows = pq.ParquetFile(file).read()
    rows = rows.cast(pa.schema(arrow_named(pa.struct(rows.schema))))
    write_deltalake(table, rows, mode="append", partition_by=partition_by or None, configuration=properties)


def export(table, file):
    rows = query(table, "SELECT * FROM t")
    # The Parquet writer does not take the string views that queries give.
    pq.write_table(rows.cast(pa.schema(DeltaTable(table).schema().to_arrow())), file)


def query(table, sql):
    return pa.table(QueryBuilder().register("t", DeltaTable(table)).execute(sql).read_all())


def sample(file):
    """Writes Parquet as pyarrow does, with a codec and types that Delta tables lack."""
    columns = {
        "second": pa.array([1000, None], pa.time32("ms")),
        "nano": pa.array([1, 86_399_999_999_999], pa.time64("ns")),
        "half": pa.array([65504, -(2**-24)], pa.float16()),
        "text": ["a" * 5_000_000, "b"],
    }
    pq.write_table(pa.table(columns), file, compression="brotli")


REQUESTS = {
    "sample": sample,
    "append": append,
    "export": export,
    "ids": lambda table, condition: query(table, f"SELECT id FROM t WHERE {condition}")["id"].to_pylist(),
    "equal": lambda table, column, value: DeltaTable(table)
    .to_pyarrow_table(filters=[(column, "=", value)])
    .num_rows,
    "delete": lambda table, condition: DeltaTable(table).delete(condition),
    "optimize": lambda table: DeltaTable(table).optimize.compact()["numFilesAdded"],
    "restore": lambda table, version: DeltaTable(table).restore(version),
    "checkpoint": lambda table: DeltaTable(table).create_checkpoint(),
    "vacuum": lambda table, hours: DeltaTable(table).vacuum(hours, dry_run=True),
}

for line in sys.stdin:
    name, *arguments = json.loads(line)
    try:
        answer = {"result": REQUESTS[name](*arguments)}
    except BaseException as error:  # A panic in Rust is no Exception.
        answer = {"error": repr(error)}
    print(json.dumps(answer), flush=True)
