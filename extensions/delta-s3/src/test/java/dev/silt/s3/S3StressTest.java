package dev.silt.s3;

import dev.silt.Jvms;
import dev.silt.Stress;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("long")
class S3StressTest {
  @Test
  void manyProcessesGiveTheResultOfASerialReplay() {
    Stress.run(S3Server.newFolder(), S3Server.options(), Jvms.size(60, 10_000));
  }
}
