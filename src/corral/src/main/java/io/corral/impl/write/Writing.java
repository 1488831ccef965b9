package io.corral.impl.write;

import io.corral.CacheOptions;
import io.corral.WriterOptions;
import io.corral.impl.coherence.Coherence;
import io.corral.impl.coherence.Scopes;
import io.corral.impl.event.CacheListener;
import io.corral.impl.memory.Budget;
import io.corral.impl.time.Loop;
import io.vertx.core.Future;
import java.util.List;
import java.util.Objects;

/**
 * What the parts of one cache's write path share.
 *
 * @param lease how long a drainer may go on without word from the queue
 */
public record Writing(
    String cache,
    CacheOptions options,
    Loop loop,
    Coherence coherence,
    WriteQueue queue,
    Sink sink,
    long lease,
    Budget budget,
    CacheListener listener) {

  WriterOptions writer() {
    return Objects.requireNonNullElseGet(options.getWriter(), WriterOptions::new);
  }

  Writing into(Sink other) {
    return new Writing(cache, options, loop, coherence, queue, other, lease, budget, listener);
  }

  Future<Void> invalidate(List<String> keys) {
    return coherence.invalidate(keys.stream().mapToLong(key -> Scopes.ofKey(cache, key)).toArray());
  }
}
