package dev.silt.peers;

import static java.util.Objects.requireNonNull;

import dev.silt.pipeline.Pipeline;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** Each kind of pipeline table: its first run, and an update after 2 % more rows. */
final class PipelineCorners {
  private static final String CDC =
      "CREATE STREAMING TABLE out; CREATE FLOW f AS AUTO CDC INTO out FROM STREAM(@target) KEYS (account) SEQUENCE BY at STORED AS SCD TYPE ";

  private PipelineCorners() {}

  static List<Corner> all() {
    String copy = "SELECT * FROM %s WHERE amount > 1";
    String distinct = "SELECT DISTINCT kind, note FROM %s";
    String totals = "SELECT account, count(*) AS n, sum(amount) AS total FROM %s GROUP BY account";
    String rank = "SELECT id, rank() OVER (PARTITION BY account ORDER BY at) AS place FROM @target";
    return Stream.of(
            both("stream", streaming(copy), stream(copy, "append"), stream(copy, "append")),
            both(
                "stream-distinct",
                streaming(distinct),
                stream(distinct, "append"),
                stream(distinct, "append")),
            both(
                "stream-group",
                streaming(totals),
                stream(totals, "complete"),
                stream(totals, "complete")),
            both("view", "CREATE MATERIALIZED VIEW out AS " + rank, replace(rank), replace(rank)),
            both(
                "scd1",
                CDC + 1,
                replace(latest("@target")),
                site ->
                    site.spark(
                        "sql",
                        "MERGE INTO @out t USING ("
                            + latest("@changes")
                            + ") s ON t.account = s.account WHEN MATCHED AND s.at > t.at THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *")),
            both(
                "scd2",
                CDC + 2,
                replace(versions("@target")),
                site ->
                    site.spark(
                        "sql",
                        """
                    MERGE INTO @out t USING (SELECT *, NULL AS closes FROM (%s)
                      UNION ALL SELECT NULL, NULL, NULL, NULL, NULL, min(at), NULL, NULL, account FROM @changes GROUP BY account) s
                    ON t.account = s.closes AND t.__END_AT IS NULL WHEN MATCHED THEN UPDATE SET __END_AT = s.at
                    WHEN NOT MATCHED AND s.closes IS NULL THEN INSERT *"""
                            .formatted(versions("@changes")))))
        .flatMap(List::stream)
        .toList();
  }

  private static List<Corner> both(
      String name,
      String script,
      Function<Site, Object> sparkFirst,
      Function<Site, Object> sparkNext) {
    Function<Site, Object> java =
        site ->
            Pipeline.named("corner", site.location())
                .config(SiltJobs.SNAPPY)
                .sql("corner.sql", site.fill(script))
                .update()
                .execute();
    Function<Site, Object> command =
        site ->
            site.command("pipeline", "run", site.script(script), "--warehouse", site.location());
    Corner corner =
        new Corner(
            name,
            List.of("target", "changes"),
            Map.of(),
            (site, result) -> Corner.digest(site, "out"));
    return List.of(
        corner.with("pipeline", java).with(Corner.COMMAND, command).with(Corner.SPARK, sparkFirst),
        new Corner(name + "-update", corner.tables(), Map.of(), corner.answer())
            .with("pipeline", after(java, java))
            .with(Corner.COMMAND, after(java, command))
            .with(Corner.SPARK, after(sparkFirst, sparkNext)));
  }

  private static Corner.Way after(Function<Site, Object> first, Function<Site, Object> next) {
    return new Corner.Way(
        site -> {
          requireNonNull(first.apply(site));
          site.sql("INSERT INTO @target SELECT * FROM @changes");
        },
        next);
  }

  private static String streaming(String query) {
    return "CREATE STREAMING TABLE out AS " + query.formatted("STREAM(@target)");
  }

  private static Function<Site, Object> stream(String query, String mode) {
    return site -> site.spark("stream", query.formatted("input"), "#target", "#out", mode);
  }

  private static Function<Site, Object> replace(String query) {
    return site -> site.spark("sql", "CREATE OR REPLACE TABLE @out USING delta AS " + query);
  }

  // Spark has no AUTO CDC. These are what its users write for changes that arrive in order.

  private static String latest(String table) {
    return "SELECT * EXCEPT (n) FROM (SELECT *, row_number() OVER (PARTITION BY account ORDER BY at DESC) AS n FROM "
        + table
        + ") WHERE n = 1";
  }

  private static String versions(String table) {
    return "SELECT *, at AS __START_AT, lead(at) OVER (PARTITION BY account ORDER BY at) AS __END_AT FROM "
        + table;
  }
}
