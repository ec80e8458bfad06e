package dev.silt.peers;

import dev.silt.internal.expr.Columns;
import dev.silt.internal.expr.Expr;
import dev.silt.internal.expr.Predicates;
import dev.silt.internal.keys.KeyIndex;
import dev.silt.internal.parquet.Codec;
import dev.silt.internal.parquet.ParquetFile;
import dev.silt.internal.parquet.ParquetScan;
import dev.silt.internal.parquet.ParquetWriter;
import dev.silt.internal.sql.Ddl;
import dev.silt.internal.sql.SqlText;
import dev.silt.internal.util.Memory;
import dev.silt.internal.util.Workers;
import dev.silt.io.FileInput;
import dev.silt.io.FileOutput;
import dev.silt.types.StructType;
import dev.silt.vector.Batch;
import dev.silt.vector.Vectors;
import java.io.ByteArrayOutputStream;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.infra.Blackhole;

/**
 * The loops that most of a scan, a write or a join runs in, on data in memory. Times are per value.
 */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@OperationsPerInvocation(InnerLoops.ROWS)
@Warmup(iterations = 2, time = 1)
@Measurement(iterations = 3, time = 1)
@Fork(1)
public class InnerLoops {
  static final int ROWS = 1 << 17;

  @Param({"BIGINT", "STRING"})
  public String type = "";

  /** Few values are stored with a dictionary, and many are not. */
  @Param({"100", "1000000000"})
  public int distinct;

  private Batch rows = new Batch(StructType.of(), 0, List.of());
  private Expr condition = Predicates.TRUE;
  private byte[] file = {};

  public InnerLoops() {}

  @Setup
  public void makeData() {
    StructType schema = Ddl.columns("v " + type);
    Object[] values =
        new SplittableRandom(1)
            .longs(ROWS, 0, distinct)
            .mapToObj(value -> type.equals("STRING") ? "v" + value : (Object) value)
            .toArray();
    rows = new Batch(schema, ROWS, List.of(Vectors.of(schema.field(0).type(), values)));
    condition = SqlText.of("v > ?", values[0]).condition(dev.silt.internal.sql.Scope.of(schema));
    file = encode();
  }

  @Benchmark
  public byte[] encode() {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    FileOutput output =
        new FileOutput() {
          @Override
          public String name() {
            return "memory";
          }

          @Override
          public void commit() {}

          @Override
          public void write(byte[] from, int offset, int length) {
            bytes.write(from, offset, length);
          }
        };
    try (ParquetWriter writer =
        new ParquetWriter(
            () -> output,
            rows.schema(),
            new ParquetWriter.Options(Codec.UNCOMPRESSED, Map.of(), new Workers(1)))) {
      writer.write(Columns.of(rows));
      writer.finish();
    }
    return bytes.toByteArray();
  }

  @Benchmark
  public void decode(Blackhole sink) {
    try (ParquetFile parquet =
        ParquetFile.open(FileInput.of("memory", file), new Memory(Memory.DEFAULT_BUDGET))) {
      ParquetScan scan = new ParquetScan(parquet, rows.schema());
      for (ParquetScan.Stretch stretch = scan.next(); stretch != null; stretch = scan.next()) {
        sink.consume(stretch.columns().get(0));
      }
    }
  }

  @Benchmark
  public int[] filter() {
    return condition.select(Columns.of(rows));
  }

  @Benchmark
  public int[] join() {
    return new KeyIndex(rows.columns(), ROWS).find(rows.columns(), ROWS);
  }
}
