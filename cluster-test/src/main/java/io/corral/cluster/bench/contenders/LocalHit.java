package io.corral.cluster.bench.contenders;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.sun.management.ThreadMXBean;
import io.corral.cluster.bench.contenders.Values.Value;
import io.corral.cluster.bench.harness.JvmAddresses;
import io.corral.cluster.workload.SkewedKeys;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.AuxCounters;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/** The cost of a local hit, from the key to the value. One fork is one round of one contender. */
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(NANOSECONDS)
@Fork(1)
@Warmup(iterations = 12, time = 500, timeUnit = MILLISECONDS)
@Measurement(iterations = 3, time = 500, timeUnit = MILLISECONDS)
public class LocalHit {
  /** The system property that names the contender. */
  public static final String CONTENDER = "bench.contender";

  /** The system property that names the {@link Shape} of the values. */
  public static final String SHAPE = "bench.shape";

  /** The system property with its {@link JvmAddresses}. */
  public static final String PLACE = "bench.place";

  private static final ThreadMXBean THREADS =
      ManagementFactory.getPlatformMXBean(ThreadMXBean.class);
  private static final int READS = 1 << 16;
  private static final List<String> KEYS = SkewedKeys.generate(READS, 10_000);

  @Benchmark
  public Value contender(Node node, Cursor keys) {
    return found(node.items.hit(keys.next()));
  }

  @Benchmark
  public Value caffeine(Expiring caffeine, Cursor keys) {
    return found(caffeine.items.getIfPresent(keys.next()));
  }

  /** An entry that lasts has been moved by the collector, away from the garbage of its load. */
  private static void settle() {
    System.gc();
  }

  private static Shape shape() {
    return Shape.valueOf(System.getProperty(SHAPE));
  }

  private static Value found(@Nullable Object item) {
    if (item == null) {
      throw new IllegalStateException("a read was not a local hit");
    }
    return (Value) item;
  }

  /** One thread's place in the sequence of keys. */
  @State(Scope.Thread)
  @AuxCounters(AuxCounters.Type.EVENTS)
  public static class Cursor {
    /** For JMH to report: how many reads an iteration made. */
    public long reads;

    /** What the thread allocated meanwhile. */
    public long bytes;

    private final String[] keys = KEYS.toArray(String[]::new);
    private long allocatedBefore;

    @Setup(Level.Iteration)
    public void begin() {
      allocatedBefore = allocated();
    }

    @TearDown(Level.Iteration)
    public void end() {
      bytes = allocated() - allocatedBefore;
    }

    String next() {
      return keys[(int) reads++ & (READS - 1)];
    }

    private static long allocated() {
      return THREADS.getCurrentThreadAllocatedBytes();
    }
  }

  /** The floor: Caffeine with a lifetime and nothing else. */
  @State(Scope.Benchmark)
  public static class Expiring {
    final Cache<String, Object> items = Caffeine.newBuilder().expireAfterWrite(Client.TTL).build();

    public Expiring() {
      KEYS.stream().distinct().forEach(key -> items.put(key, shape().make(key, 0)));
      settle();
    }
  }

  /** A contender that is connected to a real Redis, and holds every key. */
  @State(Scope.Benchmark)
  public static class Node {
    private final String[] distinct = KEYS.stream().distinct().toArray(String[]::new);
    private final Client.Cache items;
    private final List<Value> held;
    private final Contender contender = Contender.valueOf(System.getProperty(CONTENDER));

    public Node() {
      Client client = contender.connect(JvmAddresses.parse(System.getProperty(PLACE)));
      TimedOrigin origin = new TimedOrigin();
      origin.serve(shape());
      items = client.open("hit", false, origin);
      // Twice, since a peer's own broadcast of a load may drop the copy that the load left.
      for (int pass = 0; pass < 2; pass++) {
        ContenderCommands.result(
            new CycleReaders(items, distinct, distinct.length, origin).start(client, 16, 1));
      }
      settle();
      held = Arrays.stream(distinct).map(key -> found(items.hit(key))).toList();
    }

    /** A read from Redis or the origin would have left another string in the value. */
    @TearDown
    @SuppressWarnings("ReferenceEquality")
    public void check() {
      for (int i = 0; i < distinct.length; i++) {
        Value value = found(items.hit(distinct[i]));
        if (value.key() != held.get(i).key() || shape().revisionOf(value, distinct[i]) != 0) {
          throw new IllegalStateException(distinct[i] + " did not stay in local memory");
        }
        if (shape() != Shape.FLAT && (value == held.get(i)) != contender.sharesMutableValues()) {
          throw new IllegalStateException("it shares or copies otherwise than the tables say");
        }
      }
    }
  }
}
