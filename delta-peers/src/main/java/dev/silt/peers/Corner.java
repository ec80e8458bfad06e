package dev.silt.peers;

import dev.silt.DeltaTable;
import dev.silt.Rows;
import dev.silt.internal.keys.KeyIndex;
import dev.silt.vector.Batch;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * One feature, as each of Silt's interfaces and Spark offer it.
 *
 * @param tables the {@link CornerTables} that it starts from; it changes the first, if any
 * @param ways by interface; Spark's is named {@link #SPARK}
 * @param answer what all ways must agree on, from the site and what the way returned
 */
record Corner(
    String name,
    List<String> tables,
    Map<String, Way> ways,
    BiFunction<Site, Object, Object> answer) {
  static final String SPARK = "Spark";
  static final String COMMAND = "command";
  private static final Pattern TABLE = Pattern.compile("[@#](\\w+)");

  /** Only {@code timed} is timed. */
  record Way(Consumer<Site> before, Function<Site, Object> timed) {
    Way(Function<Site, Object> timed) {
      this(site -> {}, timed);
    }
  }

  /** A query. The ways must give equally many rows. */
  static Corner query(String name, String sql) {
    return new Corner(name, tables(sql), Map.of(), (site, rows) -> rows)
        .with("SQL", site -> drain(site.sql(sql)))
        .with(COMMAND, site -> site.command("sql", "--format", "json", "-f", site.script(sql)))
        .with(SPARK, site -> Peer.first(site.spark("drain", sql)));
  }

  /** A statement. The ways must leave the same rows in the first table that it names. */
  static Corner write(String name, String sql) {
    return new Corner(
            name, tables(sql), Map.of(), (site, result) -> digest(site, tables(sql).get(0)))
        .with("SQL", site -> site.sql(sql))
        .with(COMMAND, site -> site.command("sql", "-f", site.script(sql)))
        .spark(sql);
  }

  /** The tables ({@code @name}) and folders ({@code #name}) in a text. */
  static List<String> tables(String text) {
    return TABLE.matcher(text).results().map(match -> match.group(1)).distinct().toList();
  }

  Corner with(String name, Function<Site, Object> way) {
    return with(name, new Way(way));
  }

  Corner with(String name, Way way) {
    Map<String, Way> more = new LinkedHashMap<>(ways);
    more.put(name, way);
    return new Corner(this.name, tables, more, answer);
  }

  Corner java(Function<Site, Object> way) {
    return with("Java", way);
  }

  /** The same rows from the Java API. */
  Corner scan(Function<Site, Rows> rows) {
    return java(site -> drain(rows.apply(site)));
  }

  /** Spark's nearest statement, where it lacks ours. */
  Corner spark(String sql) {
    return with(SPARK, site -> site.spark("sql", sql));
  }

  /** For values that the engines may choose or encode differently. */
  Corner countOnly() {
    return new Corner(
        name, tables, ways, (site, result) -> site.local(tables.get(0)).scan().count());
  }

  /** For a feature that has no statement. */
  Corner without(String... names) {
    Map<String, Way> fewer = new LinkedHashMap<>(ways);
    fewer.keySet().removeAll(List.of(names));
    return new Corner(name, tables, fewer, answer);
  }

  static long drain(Rows rows) {
    try (Stream<Batch> batches = rows.batches()) {
      return batches.mapToLong(Batch::size).sum();
    }
  }

  /** The same for the same rows in any order. */
  static long digest(Site site, String table) {
    DeltaTable result = site.local(table);
    try (Stream<Batch> batches =
        result
            .scan()
            .select(result.schema().names().stream().sorted().toArray(String[]::new))
            .batches()) {
      return batches
          .flatMapToLong(batch -> LongStream.of(KeyIndex.hash(batch.columns(), batch.size())))
          .sum();
    }
  }
}
