package dev.silt.internal.ingest;

import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A file's records with the values that its folders' names give, where a record lacks them. */
record FolderRecords(Records own, Map<String, String> values) implements Records {
  @Override
  public boolean next(BiConsumer<String, @Nullable Object> cells) throws IOException {
    Map<String, String> missing = new LinkedHashMap<>(values);
    boolean more =
        own.next(
            (name, value) -> {
              missing.keySet().removeIf(name::equalsIgnoreCase);
              cells.accept(name, value);
            });
    if (more) {
      missing.forEach(cells);
    }
    return more;
  }

  @Override
  public long line() {
    return own.line();
  }

  @Override
  public @Nullable String flaw() {
    return own.flaw();
  }

  @Override
  public @Nullable String text() {
    return own.text();
  }

  @Override
  public List<String> header() {
    return Stream.concat(
            own.header().stream(),
            own.header().isEmpty() ? Stream.empty() : values.keySet().stream())
        .toList();
  }

  @Override
  public List<String> unnamed() {
    return own.unnamed();
  }

  @Override
  public Points points() {
    return own.points();
  }

  @Override
  public void close() throws IOException {
    own.close();
  }
}
