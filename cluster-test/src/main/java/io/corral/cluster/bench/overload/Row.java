package io.corral.cluster.bench.overload;

import java.util.List;
import java.util.Locale;

/**
 * One load that must not end a node, and what else is required of it.
 *
 * @param id its name for {@code --only}
 * @param steps they run one after another on the same keys, and the parts of a step at once
 * @param brief whether a quick run has it. That leaves out repeats through the other door, and long
 *     jobs that have a larger twin.
 */
record Row(String id, String title, List<List<Part>> steps, Need need, boolean brief) {
  /** A burst in the application if {@code java}, and otherwise through the node's HTTP API. */
  record Part(boolean java, Burst burst) {}

  /** In every row, each call must also end with its right answer or a code. */
  enum Need {
    ANY("an answer or a code"),
    SOME("some answers"),
    ALL("all answers"),
    NONE("no answer"),
    EARLY_REFUSAL("TOO_LARGE within 1,000 loads");

    final String words;

    Need(String words) {
      this.words = words;
    }

    boolean isMetBy(CallSummary outcome) {
      return switch (this) {
        case ANY -> true;
        case SOME -> outcome.answers() > 0;
        case ALL -> outcome.answers() == outcome.calls();
        case NONE -> outcome.answers() == 0;
        case EARLY_REFUSAL -> outcome.errors().containsKey("TOO_LARGE") && outcome.loads() <= 1000;
      };
    }
  }

  static List<Row> all() {
    return List.of(
        java(Burst.FILL_TIERS, "Six caches fill their tiers", Need.ALL),
        http(Burst.FILL_TIERS, "Six caches fill their tiers", Need.ALL).fullOnly(),
        http(Burst.HUGE_MISSES, "32 misses of 7 MB", Need.SOME),
        java(Burst.HUGE_MISSES, "32 misses of 7 MB", Need.SOME).fullOnly(),
        http(Burst.OVERSIZED_GET_ALL, "10,000 cold values of 100 KB", Need.EARLY_REFUSAL),
        java(Burst.OVERSIZED_GET_ALL, "10,000 cold values of 100 KB", Need.EARLY_REFUSAL)
            .fullOnly(),
        http(Burst.GZIP, "Four gzips of 300 MB", Need.NONE),
        http(Burst.ENDLESS, "Four endless bodies", Need.NONE),
        http(Burst.READERS, "200 readers of 4 MB", Need.ALL),
        java(Burst.READERS, "200 readers of 4 MB", Need.ALL).fullOnly(),
        http(Burst.STALLED_READERS, "100 clients leave 7 MB unread", Need.ANY),
        http(Burst.PIPELINED, "500 clients pipeline 2,000 reads, and read nothing", Need.ANY),
        java(Burst.NESTED, "20,000 pages of ten cold parts", Need.SOME).fullOnly(),
        java(Burst.OVERSIZED_BATCH, "A batch of 10,000 values of 100 KB", Need.EARLY_REFUSAL)
            .fullOnly(),
        http(Burst.LONG_KEYS, "Invalidating 60,000 keys of 1 KB", Need.ANY),
        java(Burst.LONG_KEYS, "Invalidating 60,000 keys of 1 KB", Need.ALL),
        http(Burst.HUGE_WRITES, "Write-behind of 7 MB, eight at a time", Need.SOME),
        java(Burst.MANY_WRITES, "Write-behind of 20,000 times 10 KB", Need.SOME),
        java(Burst.GET_ALL, "A getAll of 10,000", Need.ALL).fullOnly(),
        http(Burst.GET_ALL, "A getAll of 10,000", Need.ALL).fullOnly(),
        java(Burst.GET_ALLS, "Five getAlls of 10,000", Need.ALL),
        http(Burst.GET_ALLS, "Five getAlls of 10,000", Need.ALL).fullOnly(),
        java(Burst.WAITING_READS, "380,000 reads of one slow key", Need.SOME),
        java(Burst.INVALIDATE_ON_A_THREAD, "A thread floods invalidate", Need.SOME),
        java(Burst.INVALIDATE_ON_A_LOOP, "An event loop floods invalidate", Need.SOME).fullOnly(),
        java(Burst.PUT_ON_A_THREAD, "A thread floods put", Need.SOME).fullOnly(),
        java(Burst.PUT_ON_A_LOOP, "An event loop floods put", Need.SOME),
        java(Burst.WARM, "A warm of 100,000", Need.ALL).fullOnly(),
        http(Burst.WARM, "A warm of 100,000", Need.ALL).fullOnly(),
        java(Burst.WARMS, "Three warms of 100,000", Need.SOME).fullOnly(),
        java(Burst.INVALIDATION, "Invalidating 100,000", Need.ALL).fullOnly(),
        http(Burst.INVALIDATION, "Invalidating 100,000", Need.ALL).fullOnly(),
        java(Burst.INVALIDATIONS, "Three invalidations of 100,000", Need.SOME).fullOnly(),
        http(Burst.INVALIDATIONS, "Three invalidations of 100,000", Need.SOME),
        fromRedis(/* java= */ true),
        fromRedis(/* java= */ false).fullOnly(),
        new Row(
            "from-peer",
            "Both nodes miss the same 16 values of 7 MB",
            List.of(
                List.of(new Part(true, Burst.HUGE_AT_ONCE), new Part(false, Burst.HUGE_AT_ONCE))),
            Need.SOME,
            true),
        java(Burst.CACHES, "400 caches", Need.ALL));
  }

  private Row fullOnly() {
    return new Row(id, title, steps, need, false);
  }

  private static Row java(Burst burst, String title, Need need) {
    return single(new Part(true, burst), title, need);
  }

  private static Row http(Burst burst, String title, Need need) {
    return single(new Part(false, burst), title, need);
  }

  private static Row single(Part part, String title, Need need) {
    String id = part.burst.name().toLowerCase(Locale.ROOT).replace('_', '-');
    return new Row(id, title + through(part.java), List.of(List.of(part)), need, true);
  }

  /** One side loads the values in turn, and then the other reads them all at once. */
  private static Row fromRedis(boolean java) {
    return new Row(
        "from-redis",
        "16 values of 7 MB that the other loaded" + through(java),
        List.of(
            List.of(new Part(!java, Burst.HUGE_IN_TURN)),
            List.of(new Part(java, Burst.HUGE_AT_ONCE))),
        Need.SOME,
        true);
  }

  static String through(boolean java) {
    return java ? ", Java" : ", HTTP";
  }
}
