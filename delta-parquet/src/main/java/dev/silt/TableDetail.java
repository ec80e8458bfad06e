package dev.silt;

import dev.silt.action.Metadata;
import dev.silt.action.Protocol;
import dev.silt.internal.table.Clustering;
import dev.silt.internal.table.Layout;
import dev.silt.internal.table.TableFeature;
import dev.silt.log.Snapshot;
import dev.silt.types.StructType;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A table's description at one version.
 *
 * @param features the names of the table features in its protocol
 */
public record TableDetail(
    String id,
    @Nullable String comment,
    String location,
    long version,
    @Nullable Instant createdAt,
    StructType schema,
    List<String> partitionColumns,
    List<String> clusteringColumns,
    long files,
    long sizeInBytes,
    Map<String, String> properties,
    int minReaderVersion,
    int minWriterVersion,
    List<String> features) {
  static TableDetail of(Snapshot snapshot) {
    Metadata metadata = snapshot.metadata();
    Protocol protocol = snapshot.protocol();
    Long created = metadata.createdTime();
    Layout layout = snapshot.layout();
    return new TableDetail(
        metadata.id(),
        metadata.description(),
        snapshot.location(),
        snapshot.version(),
        created == null ? null : Instant.ofEpochMilli(created),
        snapshot.schema(),
        metadata.partitionColumns(),
        Clustering.names(
            layout, Clustering.parse(layout, snapshot.domains().get(Clustering.DOMAIN))),
        snapshot.files().size(),
        snapshot.sizeInBytes(),
        metadata.configuration(),
        protocol.minReaderVersion(),
        protocol.minWriterVersion(),
        protocol.minWriterVersion() < Protocol.WRITER_FEATURES
            ? TableFeature.of(protocol).stream().map(TableFeature::protocolName).toList()
            : protocol.writerFeatures());
  }
}
