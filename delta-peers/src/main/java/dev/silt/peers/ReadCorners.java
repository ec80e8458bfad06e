package dev.silt.peers;

import static dev.silt.peers.Corner.query;
import static java.util.Objects.requireNonNull;

import dev.silt.peers.CornerTables.Event;
import java.time.Instant;
import java.util.List;

/** The corners that change nothing. */
final class ReadCorners {
  private ReadCorners() {}

  static List<Corner> all() {
    String filter = "amount BETWEEN 10 AND 500 AND note RLIKE '^[0-7].*a$'";
    String text =
        "concat_ws('-', upper(kind), regexp_replace(note, '[0-9]+', '_'), lpad(string(id), 9, '0'))";
    String dates = "date_format(date_trunc('HOUR', at + INTERVAL 1 MONTH), 'yyyy-MM-dd HH')";
    String numbers = "round(amount / (account + 1), 3) + CAST(string(amount) AS DOUBLE)";
    return List.of(
        query("scan", "SELECT * FROM @events")
            .scan(site -> site.table("events").scan())
            .with(
                "rows",
                site ->
                    site.table("events")
                        .scan()
                        .rows()
                        .filter(row -> !requireNonNull(row.getString("note")).isEmpty())
                        .count())
            .with(
                "records",
                site ->
                    site.table("events")
                        .scan()
                        .as(Event.class)
                        .filter(event -> event.id() >= 0)
                        .count())
            .with(Corner.COMMAND, site -> site.command("show", "#events", "--format", "csv") - 1),
        filtered("filter", "events", filter),
        filtered("lookup", "events", "id = 77"),
        filtered("bloom", "indexed", "note = 'cfcd2084'"),
        filtered("partition", "parts", "part = 0"),
        query("in-list", "SELECT * FROM @events WHERE id IN ($keys)")
            .scan(site -> site.table("events").scan().where(site.fill("id IN ($keys)")))
            .with(
                "parameter",
                site -> Corner.drain(site.table("events").scan().where("id IN (?)", site.keys()))),
        query("count", "SELECT count(*) FROM @events")
            .java(site -> Math.min(1, site.table("events").scan().count())),
        query("limit", "SELECT * FROM @events LIMIT 10")
            .scan(site -> site.table("events").scan().limit(10)),
        computed("text", text),
        computed("dates", dates),
        computed("numbers", numbers),
        computed(
            "formats",
            "array(format_number(amount, 1), string(to_timestamp(string(at), 'yyyy-MM-dd HH:mm:ss')))"),
        computed(
            "try-cast",
            "struct(try_cast(substr(note, 1, 2) AS INT), try_cast(note AS DATE), try_cast(id AS SMALLINT))"),
        computed("json", "get_json_object(" + CornerTables.JSON + ", '$.tags[0]')"),
        whole("deletion-vectors", "marked"),
        whole("nested", "nested"),
        whole("variant", "variants"),
        whole("many-files", "log"),
        query("version", "SELECT * FROM @replaced VERSION AS OF 0")
            .scan(site -> site.table("replaced").scan().versionAsOf(0)),
        query("timestamp", "SELECT * FROM @log TIMESTAMP AS OF '2024-01-01 00:00:30' WHERE id = 1")
            .scan(
                site ->
                    site.table("log")
                        .scan()
                        .timestampAsOf(Instant.parse("2024-01-01T00:00:30Z"))
                        .where("id = 1")),
        query("history", "DESCRIBE HISTORY @log")
            .java(site -> site.table("log").history().size())
            .with(Corner.COMMAND, site -> site.command("history", "#log", "--format", "json")),
        query("detail", "DESCRIBE DETAIL @log")
            .java(site -> Math.min(1, site.table("log").detail().sizeInBytes())),
        query("feed", "SELECT * FROM table_changes_by_path('#fed', 0)")
            .scan(site -> site.table("fed").changes()),
        query("feed-long", "SELECT * FROM table_changes_by_path('#log', 0)")
            .scan(site -> site.table("log").changes()),
        query("check", "SELECT * FROM @events")
            .without("SQL")
            .java(site -> site.rows() - site.table("events").check().size())
            .with(
                Corner.COMMAND,
                site -> {
                  site.command("check", "#events");
                  return site.rows();
                }),
        query("sort", "SELECT * FROM @events ORDER BY note"),
        query("top", "SELECT * FROM @events ORDER BY amount DESC, id LIMIT 10"),
        query(
            "group",
            "SELECT account, count(*), avg(amount), max(note) FROM @events GROUP BY account"),
        query("distinct", "SELECT DISTINCT kind, note FROM @events"),
        query(
            "rollup",
            "SELECT kind, year(at), sum(amount), count(DISTINCT account) FROM @events GROUP BY ROLLUP (kind, year(at))"),
        query(
            "window",
            "SELECT id, sum(amount) OVER (PARTITION BY account ORDER BY at) FROM @events"),
        query(
            "join",
            "SELECT upper(owner), amount / 3, date_format(at, 'yyyy') FROM @events JOIN @accounts USING (account)"),
        query("range-join", "SELECT id, low FROM @events JOIN @bands ON id BETWEEN low AND high"),
        query("subquery", "SELECT * FROM @events WHERE id NOT IN (SELECT id FROM @changes)"),
        query("union", "SELECT * FROM @events UNION ALL SELECT * FROM @changes"),
        query("explode", "SELECT id, explode(list) FROM @nested"),
        query("explode-map", "SELECT id, explode(tags) FROM @nested"),
        query(
            "group-nested",
            "SELECT tags['kind 3'] IS NULL, upper(info.kind), sum(list[1] / 3) FROM @nested JOIN @accounts ON list[1] = account GROUP BY 1, 2"),
        query(
            "collect",
            "SELECT account, array_contains(collect_list(id), 5), median(amount) FROM @events GROUP BY account"));
  }

  private static Corner whole(String name, String table) {
    return query(name, "SELECT * FROM @" + table).scan(site -> site.table(table).scan());
  }

  private static Corner filtered(String name, String table, String condition) {
    return query(name, "SELECT * FROM @" + table + " WHERE " + condition)
        .scan(site -> site.table(table).scan().where(condition));
  }

  private static Corner computed(String name, String value) {
    return query(name, "SELECT id, " + value + " AS value FROM @events")
        .scan(site -> site.table("events").scan().select("id").withColumn("value", value));
  }
}
