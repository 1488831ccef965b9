package io.corral.impl.origin;

import io.corral.Load;
import io.corral.impl.cache.Content;
import io.corral.impl.cache.Origin;
import io.corral.impl.config.Durations;
import io.corral.impl.config.Limits;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a loader says about its value, from whichever threads it runs on. */
final class LoadNotes implements Load {
  private final Set<String> tags = new LinkedHashSet<>();
  private @Nullable Duration ttl;
  private boolean noStore;
  private boolean finished;

  @Override
  public synchronized Load tag(String tag) {
    checkOpen();
    tags.add(Limits.tag(tag));
    return this;
  }

  @Override
  public synchronized Load ttl(Duration ttl) {
    checkOpen();
    this.ttl = Durations.atLeast("ttl", ttl, Duration.ZERO);
    return this;
  }

  @Override
  public synchronized Load noStore() {
    checkOpen();
    noStore = true;
    return this;
  }

  synchronized Origin.Loaded finish(@Nullable Content content) {
    finished = true;
    return new Origin.Loaded(content, List.copyOf(tags), ttl, noStore);
  }

  private void checkOpen() {
    if (finished) {
      throw new IllegalStateException("this load has ended; call Load before its future completes");
    }
  }
}
