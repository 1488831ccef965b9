package example.run;

import com.sun.management.ThreadMXBean;
import example.shop.Shop;
import java.lang.management.ManagementFactory;
import java.util.Random;
import java.util.function.LongUnaryOperator;
import java.util.stream.LongStream;
import org.springframework.boot.SpringApplication;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** Times hits inside an instance of the shop, on one thread. Its main starts such an instance. */
@RestController
public class Hits {
  private static final int KEYS = 10_000;

  /** So many calls between two looks at the clock. It divides {@link #KEYS}. */
  private static final int BATCH = 100;

  /** Nanoseconds and bytes are for one call. With any loads, not all calls were hits. */
  record Timing(double nanos, double bytes, long loads) {}

  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

  private final long[] ids =
      new Random(1).longs(1_000_000, 10_000_000).distinct().limit(KEYS).toArray();

  /** Not the order in which they were filled, which is roughly their order in memory. */
  private final long[] pass = LongStream.of(ids).sorted().toArray();

  private final Samples samples;

  /** Where in the pass the next turn goes on. Turns never overlap. */
  private volatile int resumeAt;

  Hits(Samples samples) {
    this.samples = samples;
  }

  public static void main(String[] arguments) {
    SpringApplication.run(new Class<?>[] {Shop.class, Samples.class, Hits.class}, arguments);
  }

  @GetMapping("/hits/fill")
  long fill() {
    LongStream.of(ids).parallel().forEach(samples::product);
    LongStream.of(ids).parallel().forEach(samples::basket);
    return samples.loads();
  }

  /** Reads the keys in turn, for at least so long. */
  @GetMapping("/hits/{value}")
  Timing time(@PathVariable String value, @RequestParam long millis) {
    LongUnaryOperator read =
        value.equals("record") ? id -> samples.product(id).id() : id -> samples.basket(id).getId();
    long loads = samples.loads();
    long bytes = THREADS.getCurrentThreadAllocatedBytes();
    long start = System.nanoTime();
    double calls = 0;
    long nanos;
    int at = resumeAt;
    do {
      readBatch(read, at);
      at = (at + BATCH) % KEYS;
      calls += BATCH;
      nanos = System.nanoTime() - start;
    } while (nanos < millis * 1_000_000);
    resumeAt = at;
    return new Timing(
        nanos / calls,
        (THREADS.getCurrentThreadAllocatedBytes() - bytes) / calls,
        samples.loads() - loads);
  }

  /** The check also keeps the compiler from dropping the call. */
  private void readBatch(LongUnaryOperator read, int from) {
    for (int i = from; i < from + BATCH; i++) {
      long id = pass[i];
      if (read.applyAsLong(id) != id) {
        throw new IllegalStateException("the key " + id + " gave another key's value");
      }
    }
  }
}
