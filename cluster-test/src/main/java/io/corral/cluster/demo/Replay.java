package io.corral.cluster.demo;

import io.corral.testing.Wait;
import io.vertx.core.Context;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** Deals a list of reads out to the nodes in turn, and counts the answers by tier. */
final class Replay {
  private final Context context;
  private final CheckedReads reads;
  private final List<String> keys;
  private final Map<Tier, Integer> tiers = new ConcurrentHashMap<>();
  private volatile @Nullable Throwable failure;
  private int next;

  Replay(Context context, CheckedReads reads, List<String> keys) {
    this.context = context;
    this.reads = reads;
    this.keys = keys;
  }

  /**
   * Blocks until all are answered, and throws at the first failure or wrong answer.
   *
   * @param callers how many reads are under way at a time
   * @param progress is told the number of answers, on the calling thread
   */
  Map<Tier, Integer> run(int callers, IntConsumer progress) {
    for (int i = 0; i < callers; i++) {
      context.runOnContext(start -> readNext());
    }
    int answered = 0;
    while (answered < keys.size()) {
      int before = answered;
      Wait.until("a read is answered", () -> answered() > before);
      answered = answered();
      progress.accept(answered);
    }
    return Map.copyOf(tiers);
  }

  private int answered() {
    Throwable cause = failure;
    if (cause != null) {
      throw new IllegalStateException(cause.getMessage(), cause);
    }
    return tiers.values().stream().reduce(0, Integer::sum);
  }

  private void readNext() {
    if (next < keys.size() && failure == null) {
      int read = next++;
      reads
          .read(read % reads.nodes().size(), keys.get(read))
          .onSuccess(
              answer -> {
                tiers.merge(answer.tier(), 1, Integer::sum);
                readNext();
              })
          .onFailure(cause -> failure = cause);
    }
  }
}
