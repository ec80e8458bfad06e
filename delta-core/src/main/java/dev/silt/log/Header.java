package dev.silt.log;

import dev.silt.action.Action;
import dev.silt.action.AppVersion;
import dev.silt.action.DomainMetadata;
import dev.silt.action.Metadata;
import dev.silt.action.Protocol;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The state of a table apart from its files. Immutable. */
record Header(
    @Nullable Protocol protocol,
    @Nullable Metadata metadata,
    Map<String, AppVersion> apps,
    Map<String, DomainMetadata> domains) {
  static final Header EMPTY = new Header(null, null, Map.of(), Map.of());

  /** Returns the state after the actions. Removed domains stay, as tombstones. */
  Header then(List<Action> actions) {
    Protocol newProtocol = protocol;
    Metadata newMetadata = metadata;
    // There is an entry for each file that COPY INTO has loaded, so this is not copied in vain.
    Map<String, AppVersion> newApps =
        actions.stream().anyMatch(AppVersion.class::isInstance) ? new LinkedHashMap<>(apps) : apps;
    Map<String, DomainMetadata> newDomains = new TreeMap<>(domains);
    for (Action action : actions) {
      if (action instanceof Protocol changed) {
        newProtocol = changed;
      } else if (action instanceof Metadata changed) {
        newMetadata = changed;
      } else if (action instanceof AppVersion app) {
        newApps.put(app.appId(), app);
      } else if (action instanceof DomainMetadata domain) {
        newDomains.put(domain.domain(), domain);
      }
    }
    return new Header(newProtocol, newMetadata, newApps, newDomains);
  }

  Stream<Action> actions() {
    return Stream.of(
            Stream.<Action>ofNullable(protocol),
            Stream.<Action>ofNullable(metadata),
            apps.values().stream(),
            domains.values().stream())
        .flatMap(part -> part);
  }

  List<DomainMetadata> liveDomains() {
    return domains.values().stream().filter(domain -> !domain.removed()).toList();
  }
}
