package io.corral.cluster.bench.overload;

import io.corral.CorralException;
import io.vertx.core.Future;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The calls that a load makes, through Java or through HTTP. Any thread may make them. Each checks
 * its answer, and fails with a {@link CorralException} or a {@link Refusal} if it was told a code.
 */
interface Door {
  /** A value's version, and where it was found, in lower case. */
  record Found(int version, String source) {}

  /** An error over HTTP. */
  final class Refusal extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Refusal(String code) {
      super(code, null, false, false);
    }
  }

  Future<Found> get(Shelf shelf, String key);

  Future<?> getAll(Shelf shelf, List<String> keys);

  Future<?> warm(Shelf shelf, List<String> keys);

  Future<?> put(Shelf shelf, String key);

  Future<?> invalidate(Shelf shelf, List<String> keys);

  /** Whether another call can be sent now. */
  boolean isOpen();

  /** Returns null for a failure without one of Corral's documented codes. */
  static @Nullable String codeOf(Throwable failure) {
    if (failure instanceof CorralException coded) {
      return coded.code().name();
    }
    return failure instanceof Refusal ? failure.getMessage() : null;
  }
}
