package io.corral.impl.origin;

import static java.util.Objects.requireNonNull;

import io.corral.impl.config.Durations;
import io.corral.impl.load.Origin;
import io.corral.impl.request.Requests;
import io.corral.impl.value.Content;
import io.corral.impl.value.Loaded;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a loader of any kind says about its value. */
final class LoadNotes {
  private final Set<String> tags = new LinkedHashSet<>();
  private @Nullable Duration ttl;
  private boolean noStore;
  private boolean neverStale;

  void tag(String tag) {
    tags.add(Requests.tag(tag));
  }

  void ttl(Duration ttl) {
    this.ttl = Durations.atLeast("ttl", ttl, Duration.ZERO);
  }

  void noStore() {
    noStore = true;
  }

  void neverStale() {
    neverStale = true;
  }

  /** The previous value is still right, so whatever would have invalidated it still must. */
  void keep(Origin.Request request) {
    tags.addAll(requireNonNull(request.previous()).stored().tags());
  }

  Loaded finish(@Nullable Content content, @Nullable String etag) {
    return new Loaded(content, List.copyOf(tags), ttl, noStore, neverStale, etag);
  }
}
