package dev.silt.pipeline;

import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("shared")
class SharedPipelinesTest extends PipelineFixture {
  @Test
  void loansGiveTheirFigures() {
    SharedPipelines.loans(root, file -> update(file, root.resolve("data")));
  }

  @Test
  void retailGivesItsFigures() {
    SharedPipelines.retail(root, file -> update(file, root.resolve("data")));
  }

  private String update(Path file, Path input) {
    try {
      pipeline().set("input", input.toString()).sql(file).update().execute();
      return "";
    } catch (PipelineException e) {
      return e.getMessage();
    }
  }
}
