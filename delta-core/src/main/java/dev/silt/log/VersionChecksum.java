package dev.silt.log;

import dev.silt.action.CommitInfo;
import dev.silt.internal.util.Failures;
import dev.silt.internal.util.Json;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The {@code .crc} file beside a commit, which sums up the table at that version. */
final class VersionChecksum {
  private VersionChecksum() {}

  private static String name(Snapshot snapshot) {
    return LogStore.pad(snapshot.version()) + ".crc";
  }

  static void write(LogStore store, Snapshot snapshot, CommitInfo info) {
    Map<String, Object> json =
        Json.of(
            "txnId",
            info.text("txnId"),
            "inCommitTimestampOpt",
            info.number("inCommitTimestamp"),
            "numMetadata",
            1,
            "numProtocol",
            1,
            "metadata",
            ActionCodec.body(snapshot.metadata()),
            "protocol",
            ActionCodec.body(snapshot.protocol()),
            "domainMetadata",
            snapshot.header().liveDomains().stream().map(ActionCodec::body).toList());
    json.putAll(totals(snapshot));
    Failures.io(
        "write",
        store.path(name(snapshot)),
        () ->
            store
                .storage()
                .putHint(store.path(name(snapshot)), ActionCodec.lines(Stream.of(json))));
  }

  static List<String> verify(LogStore store, Snapshot snapshot) {
    Map<String, Object> json = store.readHint(name(snapshot));
    return totals(snapshot).entrySet().stream()
        .filter(
            total ->
                json.get(total.getKey()) instanceof Number recorded
                    && recorded.longValue() != total.getValue())
        .map(
            total ->
                "%s gives %s as %s, but the log adds up to %s"
                    .formatted(
                        store.path(name(snapshot)),
                        total.getKey(),
                        json.get(total.getKey()),
                        total.getValue()))
        .toList();
  }

  private static Map<String, Long> totals(Snapshot snapshot) {
    return new TreeMap<>(
        Map.of("tableSizeBytes", snapshot.sizeInBytes(), "numFiles", (long) snapshot.fileCount()));
  }
}
