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
  static final int KEYS = 10_000;

  /** Nanoseconds and bytes are for one call. With any loads, not all calls were hits. */
  record Timing(double nanos, double bytes, long loads) {}

  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

  private final long[] ids =
      new Random(1).longs(1_000_000, 10_000_000).distinct().limit(KEYS).toArray();

  /** Not the order in which they were filled, which is roughly their order in memory. */
  private final long[] pass = LongStream.of(ids).sorted().toArray();

  private final Samples samples;

  Hits(Samples samples) {
    this.samples = samples;
  }

  public static void main(String[] arguments) {
    SpringApplication.run(new Class<?>[] {Shop.class, Samples.class, Hits.class}, arguments);
  }

  @GetMapping("/hits/fill")
  long fill() {
    for (long id : ids) {
      samples.product(id);
      samples.basket(id);
    }
    return samples.loads();
  }

  /** Reads every key, again and again, for at least so long. */
  @GetMapping("/hits/{value}")
  Timing time(@PathVariable String value, @RequestParam long millis) {
    LongUnaryOperator read =
        value.equals("record") ? id -> samples.product(id).id() : id -> samples.basket(id).getId();
    long loads = samples.loads();
    long bytes = THREADS.getCurrentThreadAllocatedBytes();
    long start = System.nanoTime();
    double calls = 0;
    long nanos;
    do {
      readAll(read);
      calls += KEYS;
      nanos = System.nanoTime() - start;
    } while (nanos < millis * 1_000_000);
    return new Timing(
        nanos / calls,
        (THREADS.getCurrentThreadAllocatedBytes() - bytes) / calls,
        samples.loads() - loads);
  }

  /** The check also keeps the compiler from dropping the call. */
  private void readAll(LongUnaryOperator read) {
    for (long id : pass) {
      if (read.applyAsLong(id) != id) {
        throw new IllegalStateException("the key " + id + " gave another key's value");
      }
    }
  }
}
