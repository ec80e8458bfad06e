package dev.silt.sql;

import static java.util.stream.Collectors.joining;

import dev.silt.log.SiltConfig;
import java.io.IOException;

/** Loads the folder {@code in} into the table {@code t}. */
abstract class TextFixture extends SqlFixture {
  static final String COPY = "COPY INTO t FROM '${root}/in' ";

  /** Bars stand for line ends. */
  void csv(String name, String lines) throws IOException {
    write("in/" + name + ".csv", lines.replace('|', '\n'));
  }

  /** Creates the table if need be. */
  CopyInto copy() {
    return CopyInto.creating(
        sql.location("t"), root.resolve("in").toString(), SiltConfig.defaults());
  }

  /** Returns the notes of a load that may add columns. */
  String load() {
    return String.join("\n", copy().mergeSchema().execute().report().notes());
  }

  /** The table's columns, and then its rows in sorted order. */
  String contents() {
    return table("t").schema().fields().stream()
            .map(field -> field.name() + " " + field.type())
            .collect(joining(", "))
        + ": "
        + run("SELECT * FROM t");
  }
}
