package io.corral.impl.write;

import io.corral.impl.event.TraceSpan;
import io.vertx.core.Future;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;

/** A writer of any kind, as the loop sees it. */
public interface Sink {
  /** Whether there is a writer to call. Undeploying a verticle withdraws its writers. */
  boolean isAvailable();

  /**
   * Calls the writer, off the loop. The future completes on the loop when the writer really ends.
   *
   * @param mayStart is asked, on any thread, just before anything goes to the origin
   * @param span that of the caller who is waiting
   * @return the failures of single writes. It fails if the writer failed the batch as a whole.
   */
  Future<Map<Change, Throwable>> write(
      List<Change> changes, BooleanSupplier mayStart, TraceSpan span);
}
