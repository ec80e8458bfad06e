package dev.silt;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.silt.errors.ConflictException;
import dev.silt.errors.ConstraintViolationException;
import dev.silt.errors.InvalidOperationException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DistributedTest extends TableFixture {
  record Item(long id, String part) {}

  @SuppressWarnings("unchecked")
  private static <T extends Serializable> T sent(T value) {
    try {
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
        out.writeObject(value);
      }
      return (T) new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
    } catch (IOException | ClassNotFoundException e) {
      throw new AssertionError(e);
    }
  }

  private DeltaTable items(String name) {
    return DeltaTable.create(folder.resolve(name))
        .schema("id BIGINT NOT NULL, part STRING")
        .partitionBy("part")
        .property("delta.enableDeletionVectors", "true")
        .property("delta.columnMapping.mode", "name")
        .execute();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void splitsGoOutAndPartsComeBackForOneCommit(boolean fromCheckpoint) {
    DeltaTable source = items("source");
    source
        .append(
            Rows.of(
                Item.class,
                LongStream.range(0, 100)
                    .mapToObj(id -> new Item(id, id % 3 == 0 ? null : "p " + id % 3))
                    .toList()))
        .execute();
    source.delete().where("id < 10").execute();
    if (fromCheckpoint) {
      source.log().checkpoint();
    }
    Scan scan =
        DeltaTable.open(source.location()).scan().where("id <= ?", 50).withColumn("id", "id * 2");
    List<ScanSplit> splits = scan.splits(4);
    List<String> expected = RowForm.lines(scan);
    source.delete().execute();

    DeltaTable target = items("target");
    DistributedAppend append = target.distributedAppend();
    List<DistributedAppend.Part> parts =
        splits.stream()
            .map(split -> sent(sent(append.writer()).write(sent(split).rows())))
            .toList();
    // A task that ran twice.
    append.writer().write(splits.get(0).rows());
    assertThat(target.version()).isZero();
    assertThatThrownBy(() -> append.commit(List.of(parts.get(0), sent(parts.get(0)))))
        .hasMessageContaining("twice");
    assertThatThrownBy(() -> target.distributedAppend().commit(parts))
        .hasMessageContaining("another append");

    assertThat(append.commit(parts).rowsWritten()).isEqualTo(41);
    assertThatThrownBy(() -> append.commit(parts)).isInstanceOf(InvalidOperationException.class);
    assertThat(target.version()).isEqualTo(1);
    assertThat(RowForm.lines(target.scan())).isEqualTo(expected);
  }

  @Test
  void rulesHoldOnTheWorkersAndANewRuleIsAConflict() {
    DeltaTable target = items("target");
    DistributedAppend append = target.distributedAppend();
    assertThatThrownBy(() -> append.writer().write(Rows.ofMaps(List.of(Map.of("part", "a")))))
        .isInstanceOf(ConstraintViolationException.class);
    DistributedAppend.Part part =
        append.writer().write(Rows.of(Item.class, List.of(new Item(-1, "a"))));
    target.alter().addConstraint("positive", "id > 0").execute();
    assertThatThrownBy(() -> append.commit(List.of(part))).isInstanceOf(ConflictException.class);
    assertThat(target.scan().count()).isZero();
  }
}
