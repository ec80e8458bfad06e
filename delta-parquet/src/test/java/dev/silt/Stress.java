package dev.silt;

import static org.assertj.core.api.Assertions.assertThat;

import dev.silt.errors.ConflictException;
import dev.silt.internal.protocol.Locations;
import dev.silt.internal.util.Workers;
import dev.silt.log.Commit;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Many processes that change, compact, checkpoint and vacuum one {@link Ledger} while others read
 * it.
 */
public final class Stress {
  public static final int WRITERS = 8;
  private static final int READERS = 2;

  private Stress() {}

  /**
   * One writer. The arguments are the table, the writer's number, the version to stop at, and one
   * in how many steps is a checkpoint or VACUUM.
   */
  public static void main(String[] arguments) {
    DeltaTable table = DeltaTable.open(arguments[0]);
    long writer = Long.parseLong(arguments[1]);
    int rarity = Integer.parseInt(arguments[3]);
    SplittableRandom random = new SplittableRandom(writer);
    for (long step = 0, version = 0; version < Long.parseLong(arguments[2]); step++) {
      if (random.nextInt(rarity) == 0) {
        table.log().checkpoint();
      } else if (random.nextInt(rarity) == 0) {
        table.vacuum().execute();
      } else if (random.nextInt(12) == 0) {
        try {
          table.optimize().execute();
        } catch (ConflictException expected) {
          // Another writer changed one of its files.
        }
      } else {
        version = change(table, Ledger.Change.random(random, step * 10_000 + writer));
      }
    }
  }

  private static long change(DeltaTable table, Ledger.Change change) {
    try {
      Map.Entry<Long, Boolean> outcome = change.execute(table);
      System.out.println(
          (outcome.getValue() ? "done:" : "idle:") + outcome.getKey() + ":" + change);
      return outcome.getKey();
    } catch (ConflictException e) {
      if (change.verb().equals("append")) {
        throw e;
      }
      System.out.println("lost:-1:" + change);
      return -1;
    }
  }

  /**
   * Creates the table, lets the writers make so many commits, and verifies the result. {@code
   * options} are for the writers' JVMs.
   */
  public static void run(String location, List<String> options, int commits) {
    Ledger.create(location, Jvms.size(20, 60), !Locations.isLocal(location));
    Ledger.verify(location, write(location, options, commits));
  }

  /** Runs the writers up to a version while reading the table, and returns their lines. */
  public static List<String> write(String location, List<String> options, int version) {
    long start = System.nanoTime();
    List<String> lines = new CopyOnWriteArrayList<>();
    AtomicInteger writing = new AtomicInteger(WRITERS);
    AtomicInteger reads = new AtomicInteger();
    new Workers(WRITERS + READERS)
        .forEach(
            WRITERS + READERS,
            number -> {
              if (number < WRITERS) {
                try {
                  lines.addAll(
                      claims(
                          Jvms.run(
                              Stress.class,
                              Stream.concat(Jvms.QUICK.stream(), options.stream()).toList(),
                              location,
                              "" + number,
                              "" + version,
                              "" + Jvms.size(25, 200))));
                } finally {
                  writing.decrementAndGet();
                }
              }
              for (DeltaTable table = DeltaTable.open(location);
                  number >= WRITERS && writing.get() > 0;
                  reads.incrementAndGet()) {
                Ledger.balances(table.scan());
                Workers.backOff(10, 400);
              }
            });
    assertThat(reads).hasPositiveValue();
    Map<String, Long> outcomes =
        lines.stream()
            .collect(
                Collectors.groupingBy(
                    line -> line.substring(0, 4), TreeMap::new, Collectors.counting()));
    Map<String, Long> operations =
        DeltaTable.open(location).history().stream()
            .collect(Collectors.groupingBy(Commit::operation, TreeMap::new, Collectors.counting()));
    System.out.printf(
        "%s: %s, %s, %s reads, %s s%n",
        location, operations, outcomes, reads, (System.nanoTime() - start) / 1_000_000_000);
    return lines;
  }

  /** The whole lines in which a writer reports a change. */
  static List<String> claims(String output) {
    return output
        .substring(0, output.lastIndexOf('\n') + 1)
        .lines()
        .filter(line -> line.matches("(done|idle|lost):.*"))
        .toList();
  }
}
