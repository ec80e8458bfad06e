package dev.silt.internal.spark;

import dev.silt.errors.UnsupportedFeatureException;
import dev.silt.internal.engine.Engine;
import java.util.ServiceLoader;

/** Offers the engine without loading any class of Spark's. */
public final class SparkProvider implements Engine.Provider {
  /** For {@link ServiceLoader}. */
  public SparkProvider() {}

  @Override
  public String name() {
    return "spark";
  }

  @Override
  public Engine start() {
    if (SparkProvider.class.getResource("/org/apache/spark/sql/classic/SparkSession.class")
        == null) {
      throw new UnsupportedFeatureException(
          "Spark 4.1 is not on the class path. Start this with spark-submit --master URL silt.jar pipeline run --engine spark.");
    }
    return SparkEngine.start();
  }
}
