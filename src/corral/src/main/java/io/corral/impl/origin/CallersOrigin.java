package io.corral.impl.origin;

import static io.vertx.core.Future.succeededFuture;

import io.corral.impl.coherence.Position;
import io.corral.impl.load.Origin;
import io.corral.impl.value.CacheKey;
import io.corral.impl.value.Loaded;
import io.vertx.core.Future;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The load or write of a caller that brings its own type.
 *
 * @param label names that type, and is stored as the value's etag
 * @param home the key that the value stands for, if another type's value has taken that
 */
public record CallersOrigin(
    Origin code, String label, @Nullable CacheKey home, @Nullable Position asOf) implements Origin {

  /** For a value that the caller has already. */
  public static Origin of(Loaded value, String label, Position asOf) {
    return new CallersOrigin(new AtHand(value), label, null, asOf);
  }

  @Override
  public boolean isAvailable() {
    return code.isAvailable();
  }

  @Override
  public boolean isPerCall() {
    return true;
  }

  @Override
  public boolean failsAlone() {
    return true;
  }

  @Override
  public boolean takesBatches() {
    return false;
  }

  @Override
  public Future<List<Loaded>> load(List<Origin.Request> one) {
    if (home != null) {
      one.get(0).parent().useAbsence(home);
    }
    return code.load(one).map(loaded -> List.of(loaded.get(0).withEtag(label)));
  }

  private record AtHand(Loaded value) implements Origin {
    @Override
    public boolean isAvailable() {
      return true;
    }

    @Override
    public boolean takesBatches() {
      return false;
    }

    @Override
    public Future<List<Loaded>> load(List<Origin.Request> one) {
      return succeededFuture(List.of(value));
    }
  }
}
