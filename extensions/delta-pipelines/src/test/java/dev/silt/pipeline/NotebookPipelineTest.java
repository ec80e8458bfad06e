package dev.silt.pipeline;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class NotebookPipelineTest extends PipelineFixture {
  private static final String NOTEBOOK =
      """
      -- Databricks notebook source
      SET n = 2

      -- COMMAND ----------

      -- MAGIC %run ./base

      -- COMMAND ----------

      -- MAGIC %python
      -- MAGIC print('hello')

      -- COMMAND ----------

      -- MAGIC %sql
      -- MAGIC CREATE MATERIALIZED VIEW twice AS
      -- MAGIC SELECT id * ${n} AS id FROM base
      """;

  @Test
  void cellsDeclareDatasetsAndAnIncludedFileCountsOnce() {
    Path base = write("base.sql", "CREATE MATERIALIZED VIEW base AS SELECT 3 AS id");
    Path file = write("n.sql", NOTEBOOK);
    assertThatThrownBy(() -> pipeline().sql(file))
        .hasMessageStartingWith(file + ", line 10: Cell 3 is %python");
    pipeline().skipOtherLanguages().sql(file).sql(base).update().execute();
    assertThat(rows("twice")).isEqualTo("[6]");
  }

  @Test
  void failuresGiveTheirRealFileAndLine() {
    Path base = write("base.sql", "\nCREATE MATERIALIZED VIEW base AS\nSELECT nothing AS id");
    Path file = write("n.sql", NOTEBOOK);
    assertThatThrownBy(() -> pipeline().skipOtherLanguages().sql(file).validate())
        .hasMessageStartingWith(base + ", line 3");
    write("base.sql", "CREATE MATERIALIZED VIEW base AS SELECT 3 AS other");
    assertThatThrownBy(() -> pipeline().skipOtherLanguages().sql(file).validate())
        .hasMessageStartingWith(file + ", line 17");
  }
}
