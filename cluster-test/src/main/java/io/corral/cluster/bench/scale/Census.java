package io.corral.cluster.bench.scale;

import java.lang.management.ManagementFactory;
import java.lang.ref.Reference;
import java.util.HashMap;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.regex.Pattern;
import javax.management.JMException;
import javax.management.ObjectName;

/** The bytes of this JVM's live objects after a full collection, by class. */
record Census(Map<String, Long> byClass) {
  private static final Pattern LINE = Pattern.compile("(?m)^ *\\d+: +\\d+ +(\\d+) +(\\S+)");
  private static final int SAMPLES = 20_000;

  /** Leaves out the many small classes' names, which the next census would count. */
  private static final long SMALLEST = 4096;

  static Census take() {
    Map<String, Long> bytes = new HashMap<>();
    LINE.matcher(histogram())
        .results()
        .forEach(
            line -> {
              long size = Long.parseLong(line.group(1));
              bytes.merge(size < SMALLEST ? "other" : line.group(2), size, Long::sum);
            });
    return new Census(bytes);
  }

  /** The heap that one such object takes, with all that only it refers to. */
  static long sizeOf(IntFunction<Object> make) {
    Object[] held = new Object[SAMPLES];
    held[0] = make.apply(0);
    Census before = take();
    for (int i = 1; i < SAMPLES; i++) {
      held[i] = make.apply(i);
    }
    try {
      return Math.round((double) take().minus(before).total() / SAMPLES);
    } finally {
      Reference.reachabilityFence(held);
    }
  }

  long total() {
    return byClass.values().stream().mapToLong(Long::longValue).sum();
  }

  Census minus(Census earlier) {
    Map<String, Long> grown = new HashMap<>(byClass);
    earlier.byClass.forEach((type, bytes) -> grown.merge(type, -bytes, Long::sum));
    return new Census(grown);
  }

  private static String histogram() {
    try {
      return (String)
          ManagementFactory.getPlatformMBeanServer()
              .invoke(
                  new ObjectName("com.sun.management:type=DiagnosticCommand"),
                  "gcClassHistogram",
                  new Object[] {new String[0]},
                  new String[] {String[].class.getName()});
    } catch (JMException e) {
      throw new IllegalStateException("this JVM gives no class histogram; use HotSpot", e);
    }
  }
}
