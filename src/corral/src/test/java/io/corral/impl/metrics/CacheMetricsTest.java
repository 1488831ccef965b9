package io.corral.impl.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import io.corral.impl.event.Caller;
import io.corral.impl.event.LoadListener;
import io.corral.impl.event.Operation;
import io.corral.impl.event.Purpose;
import io.corral.impl.time.Loop;
import io.corral.sim.SimLoop;
import io.corral.sim.World;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.lang.management.ManagementFactory;
import java.util.List;
import org.junit.jupiter.api.Test;

class CacheMetricsTest {
  private final Loop loop = new SimLoop(new World(1), 1);

  @Test
  void metersOfAnUnusedCacheTakeLittleRoom() {
    var threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    // The first one loads the classes.
    var unused = new CacheMetrics(loop, new Meters(null));

    long before = threads.getCurrentThreadAllocatedBytes();
    unused = new CacheMetrics(loop, new Meters(null));

    // Most of this is garbage, from making labels.
    assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(50_000);
  }

  @Test
  void histogramIsRegisteredWithItsFirstTimeUnlessTheNodeHasClosed() {
    MeterRegistry registry = new SimpleMeterRegistry();
    Meters meters = new Meters(registry);
    CacheMetrics cache = new CacheMetrics(loop, meters);
    assertThat(registry.getMeters()).isNotEmpty().noneMatch(Timer.class::isInstance);

    for (String key : List.of("a", "b")) {
      LoadListener load = cache.onLoad(new Caller(Operation.GET, Purpose.ANSWER, 0), List.of(key));
      load.onBegun();
      load.onLoaded(true);
    }
    assertThat(registry.get("corral.load.duration").timer().count()).isEqualTo(2);

    meters.close();
    cache.invalidations().onEnded(true, 5);
    assertThat(registry.getMeters()).isEmpty();
  }
}
