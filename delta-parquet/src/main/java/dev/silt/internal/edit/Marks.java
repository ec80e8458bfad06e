package dev.silt.internal.edit;

import dev.silt.action.AddFile;
import dev.silt.action.DeletionVector;
import dev.silt.internal.deletion.DeletionVectors;
import dev.silt.internal.read.TableReader;
import dev.silt.internal.stats.StatisticsWriter;
import dev.silt.internal.util.Failures;
import dev.silt.internal.write.Job;
import dev.silt.io.FileOutput;
import java.io.IOException;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.roaringbitmap.RoaringBitmap;

/** The new deletion vectors of one commit, which share a file. */
final class Marks {
  private final Job job;
  private final TableReader reader;
  private final Map<AddFile, RoaringBitmap> vectors = new LinkedHashMap<>();

  Marks(Job job, TableReader reader) {
    this.job = job;
    this.reader = reader;
  }

  /** Marks a file's touched rows as deleted, unless no row is left. Thread-safe. */
  void add(EditedFile edited) {
    RoaringBitmap deleted = edited.deletedAnd(FilePart::touched);
    AddFile file = edited.action();
    if (!edited.isAll(deleted)) {
      AddFile widened =
          file.withDeletionVector(
              file.deletionVector(), StatisticsWriter.widen(file.stats(), reader.storedRows(file)));
      synchronized (this) {
        vectors.put(widened, deleted);
      }
    }
  }

  /** The marked files, with the deletion vectors that they had. */
  Set<AddFile> files() {
    return vectors.keySet();
  }

  void write() {
    if (vectors.isEmpty()) {
      return;
    }
    UUID id = UUID.randomUUID();
    try (FileOutput file = job.create(DeletionVectors.name(id))) {
      Iterator<DeletionVector> written =
          DeletionVectors.write(file, id, List.copyOf(vectors.values())).iterator();
      for (AddFile marked : files()) {
        job.addAgain(
            marked.withDeletionVector(written.next(), marked.stats()).withDataChange(true));
      }
    } catch (IOException e) {
      throw Failures.of("write", job.log().location() + "/" + DeletionVectors.name(id), e);
    }
  }
}
