package dev.silt.internal.run;

import static java.util.Objects.requireNonNull;

import dev.silt.errors.InvalidOperationException;
import dev.silt.errors.TableExistsException;
import dev.silt.internal.alter.Definitions;
import dev.silt.internal.compile.Compiler;
import dev.silt.internal.compile.Program;
import dev.silt.internal.compile.World;
import dev.silt.internal.model.Definition;
import dev.silt.internal.state.Bookmark;
import dev.silt.internal.state.Journal;
import dev.silt.internal.table.Layout;
import dev.silt.internal.util.Names;
import dev.silt.log.Snapshot;
import dev.silt.pipeline.TableResult;
import dev.silt.sql.LoadReport;
import dev.silt.types.StructType;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Checks all of a pipeline without writing, and finds the order of its datasets. */
public final class Validation {
  private final World world;
  private final Predicate<Definition> resets;
  private final Predicate<Definition> runs;
  private final Map<Definition, StructType> schemas = new HashMap<>();
  private final Map<String, Set<String>> reads = new HashMap<>();
  private final List<String> underWay = new ArrayList<>();

  private Validation(World world, Predicate<Definition> runs, Predicate<Definition> resets) {
    this.world = world;
    this.runs = runs;
    this.resets = resets;
  }

  /** Of an update that {@code runs} some tables, and {@code resets} some of those. */
  public static Validation of(
      World world, Predicate<Definition> runs, Predicate<Definition> resets) {
    world.model.check();
    Validation validation = new Validation(world, runs, resets);
    for (Definition dataset : world.model.datasets()) {
      if (dataset.name.equals(world.places.eventLogName())
          || world.places.eventLogName().equals(dataset.quarantine())) {
        throw dataset.origin.error(
            "%s is the name of the pipeline's event log. Choose another."
                .formatted(world.places.eventLogName()));
      }
      if (dataset.kind != Definition.Kind.VIEW) {
        validation.schema(dataset);
      }
    }
    for (Definition view : world.model.datasets()) {
      if (view.kind == Definition.Kind.VIEW
          && validation.reads.values().stream().noneMatch(read -> read.contains(view.name))) {
        validation.compile(view, Bookmark.NONE);
      }
    }
    Stream.concat(
            Stream.of(world.places.eventLogName()),
            world.model.datasets().stream().map(Definition::quarantine).filter(Objects::nonNull))
        .forEach(
            name ->
                world
                    .log(world.places.table(name))
                    .findSnapshot()
                    .ifPresent(table -> Target.checkOwned(table, world.places)));
    return validation;
  }

  private Program compile(Definition dataset, Bookmark before) {
    Program program = new Compiler(world, dataset, this::schema).compile(before);
    program.reads.forEach(
        (reader, read) -> reads.computeIfAbsent(reader, key -> new LinkedHashSet<>()).addAll(read));
    return program;
  }

  /** The columns that a table has after the update. */
  private StructType schema(Definition table) {
    StructType known = schemas.get(table);
    if (known != null) {
      return known;
    }
    if (underWay.contains(table.name)) {
      throw Compiler.cycle(underWay, table.name);
    }
    underWay.add(table.name);
    Target target = new Target(table, world);
    Snapshot existing = target.log().findSnapshot().orElse(null);
    StructType schema =
        table.origin.naming(
            null,
            () -> {
              checkPlace(table, existing);
              Program program =
                  compile(
                      table,
                      existing == null || resets.test(table)
                          ? Bookmark.NONE
                          : new Journal(target.log()).read(existing));
              Layout layout = target.layout(program, existing, program.replacesAll());
              target.check(program, layout);
              Runner.interval(table, null);
              return existing == null || runs.test(table) ? layout.schema() : existing.schema();
            });
    underWay.remove(table.name);
    schemas.put(table, schema);
    return schema;
  }

  private void checkPlace(Definition table, @Nullable Snapshot existing) {
    String named = world.places.named(table.name);
    if (existing != null) {
      Target.checkOwned(existing, world.places);
    } else {
      Definitions.checkEmpty(world.log(world.places.of(table)));
    }
    if (!table.hidden
        && !named.equals(world.places.of(table))
        && world.log(named).findSnapshot().isPresent()) {
      throw new TableExistsException(
          "%s is a table at %s. Drop it, or give that LOCATION.".formatted(table.name, named));
    }
    if (world.model.datasets().stream()
        .anyMatch(
            other ->
                other != table
                    && other.kind != Definition.Kind.VIEW
                    && world.places.of(other).equals(world.places.of(table)))) {
      throw new InvalidOperationException(
          "Two tables are at %s. Give each its own LOCATION.".formatted(world.places.of(table)));
    }
  }

  /** Each dataset after those that it reads, with nothing done. */
  public List<TableResult> waiting() {
    Map<String, TableResult> ordered = new LinkedHashMap<>();
    world.model.datasets().forEach(dataset -> add(dataset, ordered));
    return List.copyOf(ordered.values());
  }

  private void add(Definition dataset, Map<String, TableResult> ordered) {
    if (!ordered.containsKey(dataset.name)) {
      List<String> read = List.copyOf(reads.getOrDefault(dataset.name, Set.of()));
      read.forEach(name -> add(requireNonNull(world.model.find(name)), ordered));
      ordered.put(
          dataset.name,
          new TableResult(
              dataset.name,
              Names.lower(dataset.kind.name()).replace('_', ' '),
              read,
              dataset.kind != Definition.Kind.VIEW && runs.test(dataset)
                  ? TableResult.State.WAITING
                  : TableResult.State.NOT_RUN,
              0,
              0,
              0,
              List.of(),
              LoadReport.CLEAN,
              Duration.ZERO,
              null));
    }
  }
}
