package dev.silt.examples;

import dev.silt.DeltaTable;
import dev.silt.log.SiltConfig;
import dev.silt.s3.S3Storage;
import software.amazon.awssdk.services.s3.S3Client;

/** A table on S3 through a client of your own. */
public final class OwnS3Client {
  private OwnS3Client() {}

  public static DeltaTable open(S3Client client) {
    SiltConfig config = SiltConfig.defaults().withStorage("s3://", new S3Storage(client));
    return DeltaTable.open("s3://bucket/trades", config);
  }
}
