package dev.silt.internal.compile;

import dev.silt.internal.model.Definition;
import dev.silt.internal.model.Model;
import dev.silt.internal.model.Places;
import dev.silt.internal.protocol.Locations;
import dev.silt.internal.util.Lazy;
import dev.silt.log.DeltaLog;
import dev.silt.log.SiltConfig;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** What a pipeline's queries see during one update. Thread-safe. */
public final class World {
  public final Model model;
  public final Places places;

  /**
   * The files that each source has found, by table and source. They are listed once, so the update
   * ends.
   */
  final Map<String, Lazy<Arrivals>> arrivals = new ConcurrentHashMap<>();

  private final Map<String, DeltaLog> logs;

  public World(Model model, Places places) {
    this(model, places, new ConcurrentHashMap<>());
  }

  private World(Model model, Places places, Map<String, DeltaLog> logs) {
    this.model = model;
    this.places = places;
    this.logs = logs;
  }

  /** The world of the next update, which looks for files again. */
  public World later() {
    return new World(model, places, logs);
  }

  /** Forgets a table's files, as one may have been unfinished. */
  public void listAgain(Definition table) {
    arrivals.keySet().removeIf(key -> key.startsWith(table.name + " "));
  }

  public DeltaLog log(String location) {
    return logs.computeIfAbsent(Locations.normalize(location), places::log);
  }

  public SiltConfig config() {
    return places.warehouse.config();
  }
}
