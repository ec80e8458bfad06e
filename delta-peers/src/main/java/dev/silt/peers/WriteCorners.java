package dev.silt.peers;

import static dev.silt.peers.Corner.write;

import dev.silt.DeltaTable;
import dev.silt.Rows;
import dev.silt.TableWriter;
import dev.silt.peers.CornerTables.Event;
import dev.silt.sql.CopyInto;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The corners that commit. */
final class WriteCorners {
  private static final String UPSERT =
      " WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *";

  private WriteCorners() {}

  static List<Corner> all() {
    return Stream.of(inserts(), edits(), upkeep()).flatMap(List::stream).toList();
  }

  private static List<Corner> inserts() {
    return List.of(
        append("append", "empty")
            .with(
                "records",
                site -> site.table("empty").append(Rows.of(Event.class, events(site))).execute())
            .with(
                "maps",
                site ->
                    site.table("empty")
                        .append(
                            Rows.ofMaps(
                                CornerTables.COLUMNS,
                                () ->
                                    events(site).<Map<String, ?>>map(WriteCorners::map).iterator()))
                        .execute())
            .with(
                "writer",
                site -> {
                  try (TableWriter<Event> writer = site.table("empty").writer(Event.class)) {
                    events(site).forEach(writer::add);
                    return writer.commit();
                  }
                }),
        append("constraints", "checked"),
        append("generated", "generated").countOnly(),
        append("identity", "numbered").countOnly(),
        write("values", "INSERT INTO @empty VALUES $values"),
        write(
                "create-partitions",
                "CREATE TABLE @out USING delta PARTITIONED BY (part) AS SELECT *, int(id % ($rows div 10000 + 1)) AS part FROM @events")
            .java(
                site ->
                    DeltaTable.create(site.path("out"), SiltJobs.SNAPPY)
                        .partitionBy("part")
                        .rows(
                            site.table("events")
                                .scan()
                                .withColumn("part", "int(id % ?)", site.rows() / 10000 + 1))
                        .execute()),
        write(
                "create-variant",
                "CREATE TABLE @out USING delta AS SELECT id, parse_json("
                    + CornerTables.JSON
                    + ") AS v FROM @events")
            .countOnly()
            .java(
                site ->
                    DeltaTable.create(site.path("out"), SiltJobs.SNAPPY)
                        .rows(
                            site.table("events")
                                .scan()
                                .select("id")
                                .withColumn("v", "parse_json(" + CornerTables.JSON + ")"))
                        .execute()),
        write(
                "replace-where",
                "INSERT INTO @target REPLACE WHERE amount < 500 SELECT * FROM @events WHERE amount < 250")
            .java(
                site ->
                    site.table("target")
                        .overwrite(site.table("events").scan().where("amount < 250"))
                        .where("amount < 500")
                        .execute()),
        write("overwrite", "INSERT OVERWRITE @replaced SELECT * FROM @parts")
            .java(site -> site.table("replaced").overwrite(site.table("parts").scan()).execute()),
        load("csv"),
        load("json"),
        load("parquet"));
  }

  private static List<Corner> edits() {
    String scd2 =
        "SELECT id AS `key`, * FROM @changes UNION ALL SELECT NULL, * FROM @changes WHERE id >= 0";
    return List.of(
        update("update", "target"),
        update("update-feed", "fed"),
        update("update-vectors", "marked"),
        update("update-row-ids", "tracked"),
        write("update-nested", "UPDATE @nested SET info.kind = 'x' WHERE id % 3 = 0")
            .java(
                site ->
                    site.table("nested")
                        .update()
                        .set("info.kind", "'x'")
                        .where("id % 3 = 0")
                        .execute()),
        write("delete-in-list", "DELETE FROM @target WHERE id IN ($keys)")
            .java(
                site -> site.table("target").delete().where(site.fill("id IN ($keys)")).execute()),
        write("delete-partitions", "DELETE FROM @parts WHERE part % 3 = 1")
            .java(site -> site.table("parts").delete().where("part % 3 = 1").execute()),
        write("upsert", "MERGE INTO @target t USING @changes s ON t.id = s.id" + UPSERT)
            .java(site -> site.table("target").upsert(site.table("changes").scan(), "id").execute())
            .with(
                "records",
                site ->
                    site.table("target")
                        .upsert(
                            Rows.of(Event.class, site.table("changes").scan().toList(Event.class)),
                            "id")
                        .execute()),
        write("upsert-all", "MERGE INTO @marked t USING @events s ON t.id = s.id" + UPSERT)
            .java(site -> site.table("marked").upsert(site.table("events").scan(), "id").execute())
            .with(
                "spilled",
                site -> site.cramped("marked").upsert(site.table("events").scan(), "id").execute()),
        write(
                "merge-insert",
                "MERGE INTO @target t USING @changes s ON t.note = s.note AND t.id = s.id WHEN NOT MATCHED THEN INSERT *")
            .java(
                site ->
                    site.table("target")
                        .merge(site.table("changes").scan(), "t.note = s.note AND t.id = s.id")
                        .whenNotMatched()
                        .insertAll()
                        .execute()),
        write(
                "merge-by-source",
                "MERGE INTO @target t USING @changes s ON t.id = s.id WHEN NOT MATCHED BY SOURCE AND t.amount < 100 THEN DELETE")
            .java(
                site ->
                    site.table("target")
                        .merge(site.table("changes").scan(), "t.id = s.id")
                        .whenNotMatchedBySource("t.amount < 100")
                        .delete()
                        .execute()),
        banded("merge-between", "t.id BETWEEN s.low AND s.high"),
        banded("merge-or", "t.id = s.low OR t.id = s.high"),
        // Nothing can be searched by, so every row meets each of twenty.
        banded("merge-any", "s.low < 100000 AND abs(t.id - s.low) < 5"),
        write(
            "merge-scd2",
            "MERGE INTO @versions t USING ("
                + scd2
                + ") s ON t.id = s.`key` AND t.until IS NULL WHEN MATCHED THEN UPDATE SET until = s.at WHEN NOT MATCHED THEN INSERT (id, kind, since) VALUES (s.id, s.kind, s.at)"));
  }

  private static List<Corner> upkeep() {
    return List.of(
        write(
                "add-constraint",
                "ALTER TABLE @target ADD CONSTRAINT sane CHECK (length(note) > 7 AND amount >= 0)")
            .java(
                site ->
                    site.table("target")
                        .alter()
                        .addConstraint("sane", "length(note) > 7 AND amount >= 0")
                        .execute()),
        write("rename", "ALTER TABLE @mapped RENAME COLUMN note TO remark")
            .java(site -> site.table("mapped").alter().renameColumn("note", "remark").execute()),
        write("restore", "RESTORE TABLE @replaced TO VERSION AS OF 0")
            .java(site -> site.table("replaced").restore().toVersion(0).execute()),
        write("clone", "CREATE TABLE @out CLONE @parts")
            .spark("CREATE TABLE @out USING delta PARTITIONED BY (part) AS SELECT * FROM @parts")
            .java(site -> site.table("parts").cloneTo(site.path("out")).execute()),
        write("shallow-clone", "CREATE TABLE @out SHALLOW CLONE @parts")
            .countOnly()
            .java(site -> site.table("parts").cloneTo(site.path("out")).shallow().execute()),
        write("convert", "CONVERT TO DELTA parquet.`#parquet`")
            .java(site -> DeltaTable.convert(site.path("parquet"), SiltJobs.SNAPPY).execute()),
        write("optimize", "OPTIMIZE @log")
            .java(site -> site.table("log").optimize().execute())
            .with(Corner.COMMAND, site -> site.command("optimize", "#log")),
        write("cluster", "OPTIMIZE @clustered")
            .java(site -> site.table("clustered").optimize().execute())
            .with("spilled", site -> site.cramped("clustered").optimize().execute()),
        write("purge", "REORG TABLE @marked APPLY (PURGE)")
            .java(site -> site.table("marked").optimize().purge().execute()),
        write("vacuum", "VACUUM @replaced")
            .java(site -> site.table("replaced").vacuum().execute())
            .with(Corner.COMMAND, site -> site.command("vacuum", "#replaced")));
  }

  private static Corner append(String name, String table) {
    return write(
            name,
            "INSERT INTO @"
                + table
                + " (id, account, kind, note, amount, at) SELECT * FROM @events")
        .java(site -> site.table(table).append(site.table("events").scan()).execute());
  }

  private static Corner load(String format) {
    return write("load-" + format, "COPY INTO @empty FROM '#" + format + "' FILEFORMAT = " + format)
        .java(site -> CopyInto.of(site.table("empty"), site.path(format)).execute())
        .with(Corner.COMMAND, site -> site.command("load", "#empty", "#" + format))
        .with(
            Corner.SPARK,
            site -> {
              site.spark(
                  "sql",
                  "CREATE OR REPLACE TEMP VIEW file (%s) USING %s OPTIONS (path '#%s', header true)"
                      .formatted(CornerTables.COLUMNS, format, format));
              return site.spark("sql", "INSERT INTO @empty SELECT * FROM file");
            });
  }

  private static Corner update(String name, String table) {
    return write(name, "UPDATE @" + table + " SET note = upper(note) WHERE account % 5 = 0")
        .java(
            site ->
                site.table(table)
                    .update()
                    .set("note", "upper(note)")
                    .where("account % 5 = 0")
                    .execute());
  }

  private static Corner banded(String name, String condition) {
    return write(
            name,
            "MERGE INTO @target t USING @bands s ON "
                + condition
                + " WHEN MATCHED THEN UPDATE SET kind = 'band'")
        .java(
            site ->
                site.table("target")
                    .merge(site.table("bands").scan(), condition)
                    .whenMatched()
                    .update(Map.of("kind", "'band'"))
                    .execute());
  }

  /** Reading them is within the time, as it is Spark's. */
  private static Stream<Event> events(Site site) {
    return site.table("events").scan().as(Event.class);
  }

  private static Map<String, ?> map(Event event) {
    return Map.of(
        "id",
        event.id(),
        "account",
        event.account(),
        "kind",
        event.kind(),
        "note",
        event.note(),
        "amount",
        event.amount(),
        "at",
        event.at());
  }
}
