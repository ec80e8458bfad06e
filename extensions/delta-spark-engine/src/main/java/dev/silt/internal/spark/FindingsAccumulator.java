package dev.silt.internal.spark;

import dev.silt.internal.ingest.Findings;
import dev.silt.sql.LoadReport;
import org.apache.spark.util.AccumulatorV2;

/** Brings what the tasks have found in their files to the driver's {@link Findings}. */
final class FindingsAccumulator extends AccumulatorV2<Findings, Findings> {
  private static final long serialVersionUID = 1L;

  private Findings findings;

  FindingsAccumulator(Findings findings) {
    this.findings = findings;
  }

  @Override
  public boolean isZero() {
    return findings.report().equals(LoadReport.CLEAN);
  }

  @Override
  public FindingsAccumulator copy() {
    FindingsAccumulator copy = new FindingsAccumulator(new Findings());
    copy.add(findings);
    return copy;
  }

  @Override
  public void reset() {
    findings = new Findings();
  }

  @Override
  public void add(Findings more) {
    findings.add(more);
  }

  @Override
  public void merge(AccumulatorV2<Findings, Findings> other) {
    add(other.value());
  }

  @Override
  public Findings value() {
    return findings;
  }
}
