package io.corral.cluster.bench.compare;

import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What a measured JVM spends its processor time on. */
enum Cost {
  WAKING(
      "Sleeping and waking",
      "^sun/nio/ch/EPollSelectorImpl\\.(doSelect|wakeup)|^java/util/concurrent/locks/LockSupport"),
  SOCKETS("Socket calls", "^sun/nio/ch/SocketChannelImpl"),
  REDIS_CLIENT("The Redis client", "^io/vertx/redis/"),
  EVENT_BUS(
      "The event bus",
      "^io/vertx/core/(eventbus|spi/cluster)/|^io/vertx/spi/cluster/|^com/hazelcast/"),
  JSON("JSON", "^com/fasterxml/"),
  CAFFEINE("Caffeine", "^com/github/benmanes/"),
  METRICS("Metrics", "^io/corral/impl/metrics/|^io/micrometer/"),
  CACHE("The cache's own code", "^io/corral/(?!cluster/)|/RecipeClient"),
  CALLERS("Callers and loader", "^io/corral/cluster/"),
  EVENT_LOOPS(
      "The rest of Netty and Vert.x",
      "^io/netty/(channel/nio/NioIoHandler|util/concurrent/SingleThreadEventExecutor)\\.run"),
  COMPILER("The compiler", "^CompileBroker::"),
  OTHER("Garbage collection and the rest", null);

  private final String label;
  private final @Nullable Pattern frames;

  Cost(String label, @Nullable String frames) {
    this.label = label;
    this.frames = frames == null ? null : Pattern.compile(frames);
  }

  /**
   * The innermost frame that belongs to one decides, so collections and futures go to their users.
   */
  static Cost of(List<String> outermostFirst) {
    for (int i = outermostFirst.size() - 1; i >= 0; i--) {
      for (Cost cost : values()) {
        if (cost.frames != null && cost.frames.matcher(outermostFirst.get(i)).find()) {
          return cost;
        }
      }
    }
    return OTHER;
  }

  String label() {
    return label;
  }
}
