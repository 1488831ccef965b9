package io.corral.impl.tier;

import static org.assertj.core.api.Assertions.assertThat;

import io.corral.CacheOptions;
import io.corral.impl.coherence.View;
import io.corral.impl.value.CacheKey;
import io.corral.impl.value.Content;
import io.corral.impl.value.Copy;
import io.corral.impl.value.Stored;
import io.corral.impl.value.Traits;
import io.corral.impl.value.Weights;
import io.corral.sim.SimCluster;
import java.time.Duration;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;

/** A hit's shortcut never leads anywhere but to what the tier holds. */
class LocalTierTest {
  private static final View VIEW =
      SimCluster.settled(1, new CacheOptions().setTtl(Duration.ofHours(1)))
          .node(0)
          .coherence()
          .view();

  /** Room for 16 shortcuts and about 40 copies. */
  private static final int SMALL = 16_000;

  private static final int KEYS = 60;

  private final Traits.Pool traits = new Traits.Pool();

  @Property(seed = "1", tries = 300)
  void hitFindsExactlyWhatIsHeld(
      @ForAll @Size(max = 600) List<@IntRange(max = 4 * KEYS - 1) Integer> steps) {
    LocalTier tier = tier();
    long now = 0;
    for (int step : steps) {
      String key = "k" + step / 4;
      Copy held = tier.peek(key);
      if (step % 4 < 3) {
        tier.put(copyOf(key));
      } else if (held != null) {
        tier.remove(held);
      }
      for (int other = 0; other < KEYS; other++) {
        assertThat(tier.find("k" + other, now += 10_000)).isSameAs(tier.peek("k" + other));
      }
    }
  }

  @Test
  void keysWithOneHashCodeKeepTheirOwnCopies() {
    LocalTier tier = tier();
    List<Copy> copies = List.of(copyOf("AaAa"), copyOf("AaBB"), copyOf("BBAa"), copyOf("BBBB"));
    copies.forEach(tier::put);

    for (int second = 0; second < 3; second++) {
      for (Copy copy : copies) {
        assertThat(tier.find(copy.key(), Duration.ofSeconds(second).toNanos())).isSameAs(copy);
      }
    }
  }

  @Test
  void hitThatIsOvertakenByARemovalLeavesNoShortcut() {
    Shortcuts shortcuts = new Shortcuts(SMALL);
    Copy copy = copyOf("k");
    copy.enter("k");

    shortcuts.remove(copy);
    shortcuts.add(copy);

    assertThat(shortcuts.find("k")).isNull();
  }

  @Test
  void popularCopySurvivesAFloodOfOthers() {
    LocalTier tier = tier();
    Copy popular = copyOf("popular");
    tier.put(popular);

    for (int i = 0; i < 5000; i++) {
      tier.put(copyOf("once-" + i));
      assertThat(tier.find("popular", Duration.ofMillis(10L * i).toNanos())).isSameAs(popular);
    }
    assertThat(tier.count()).isLessThan(KEYS);
  }

  private static LocalTier tier() {
    return new LocalTier(
        VIEW, SMALL, new Weights(() -> {}), /* needsLease= */ false, Runnable::run, key -> {});
  }

  private Copy copyOf(String key) {
    Content content = new Content("text/plain", new byte[80]);
    Stored stored =
        new Stored(
            VIEW.stamp(), 0, 1, false, 0, Stored.Trust.FULL, List.of(), new long[0], null, content);
    return new Copy(new CacheKey("c", 1, key), stored, traits, VIEW, 1, Long.MAX_VALUE, false);
  }
}
