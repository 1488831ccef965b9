package io.corral.impl.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.assertj.core.data.Percentage;
import org.junit.jupiter.api.Test;

class HotKeysTest {
  @Property(seed = "1", tries = 20)
  void hotKeysAreFoundAmongManyColdOnesInFixedMemory(@ForAll long seed) {
    SplittableRandom random = new SplittableRandom(seed);
    HotKeys keys = new HotKeys(0);
    for (int i = 0; i < 30_000; i++) {
      keys.add("cold" + i, 1, 1, 10);
      if (random.nextInt(50) == 0) {
        keys.add("read", 2, 0, 10);
      }
      if (i > 10_000 && random.nextInt(100) == 0) {
        keys.add("missed", 1, random.nextInt(2), 10);
      }
      keys.addLoad("cold" + i, false);
      if (random.nextInt(100) == 0) {
        keys.addLoad("refreshed", true);
      }
      if (i == 77) {
        keys.add("large", 1, 0, 5000);
      }
      assertThat(keys.size()).isLessThanOrEqualTo(HotKeys.CAPACITY);
    }

    List<HotKey> leaders = keys.leaders();
    assertThat(HotKey.By.READS.top(leaders, 1).get(0))
        .extracting(HotKey::key, HotKey::hitRatio)
        .containsExactly("read", 1.0);
    assertThat(HotKey.By.MISSES.top(leaders, 1).get(0).key()).isEqualTo("missed");
    assertThat(HotKey.By.MISSES.top(leaders, 1).get(0).hitRatio()).isBetween(0.35, 0.65);
    assertThat(HotKey.By.LOADS.top(leaders, 1).get(0))
        .extracting(HotKey::key, HotKey::hitRatio)
        .containsExactly("refreshed", null);
    assertThat(HotKey.By.SIZE.top(leaders, 1).get(0).key()).isEqualTo("large");
  }

  @Test
  void sampleThatComesWhileOthersAreDrainedIsNotLost() {
    Sampler sampler = new Sampler();
    List<String> drained = new ArrayList<>();
    sampler.add("first", 0, 1, 0, 0);

    sampler.drain(
        (key, size, weight, age, latency) -> {
          if (drained.isEmpty()) {
            sampler.add("meanwhile", 0, 1, 0, 0);
          }
          drained.add(key);
        });

    assertThat(drained).containsExactly("first", "meanwhile");
  }

  @Test
  void keyIsForgottenWithinTwoPeriods() {
    HotKeys keys = new HotKeys(0);
    keys.add("k", 5, 1, 10);
    keys.addLoad("k", false);

    keys.advance(HotKeys.PERIOD);
    keys.add("k", 1, 0, 10);
    keys.addLoad("k", true);
    assertThat(keys.leaders()).containsExactly(new HotKey("k", 6, 1, 2, 1, 10));

    keys.advance(3 * HotKeys.PERIOD);
    assertThat(keys.leaders()).isEmpty();
  }

  @Test
  void samplesStandForAllReadsWhileFewAreTaken() {
    Sampler sampler = new Sampler();
    for (int reads : new int[] {300, 100_000, 3_000_000, 0, 300}) {
      for (int i = 0; i < reads; i++) {
        int weight = sampler.draw(i);
        if (weight > 0) {
          sampler.add("k", 0, weight, 0, 0);
        }
      }
      long[] sum = {0};
      sampler.drain((key, size, weight, age, latency) -> sum[0] += weight);

      assertThat(sum[0]).isCloseTo(reads, Percentage.withPercentage(reads < 512 ? 0 : 2));
    }
  }
}
