package io.corral.impl.coherence;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;

class ViewTest {
  private static final long EPOCH = 5;

  @Property(seed = "1", tries = 200)
  void validMeansThatNoLaterRecordCoversItAndTheLogStillReachesBack(
      @ForAll @Size(max = 600) List<@IntRange(max = 200) Integer> log,
      @ForAll @IntRange(min = 1, max = 300) int window) {
    View view = new View(new Stamp(EPOCH, 0), window, new RedisClock());
    view.apply(records(0, log.stream().mapToLong(ViewTest::scope).toArray()));

    for (int stamp = 0; stamp <= log.size(); stamp += 7) {
      Set<Integer> later = new HashSet<>(log.subList(stamp, log.size()));
      for (int key = 0; key <= 200; key++) {
        boolean expected = stamp >= log.size() - window && !later.contains(key);
        assertThat(view.isValid(stamp, new long[] {scope(key)})).isEqualTo(expected);
      }
    }
  }

  @Property(seed = "2", tries = 200)
  void valueIsSoftenedByTheFirstSoftRecordAfterItsStamp(
      @ForAll @Size(max = 200) List<@IntRange(max = 5) Integer> log,
      @ForAll @IntRange(min = 1, max = 100) int window) {
    View view = new View(new Stamp(EPOCH, 0), window, new RedisClock());
    for (int at = 0; at < log.size(); at++) {
      view.apply(records(at, Scopes.soft(scope(log.get(at)))));
    }

    for (int stamp = Math.max(0, log.size() - window); stamp <= log.size(); stamp++) {
      int later = log.subList(stamp, log.size()).indexOf(0);
      long[] scopes = {scope(0)};
      assertThat(view.isValid(stamp, scopes)).isTrue();
      assertThat(view.isCurrent(stamp, scopes)).isEqualTo(later < 0);
      assertThat(view.softenedAt(stamp, scopes))
          .isEqualTo(later < 0 ? Long.MAX_VALUE : (long) stamp + later);
    }
  }

  @Test
  void appliesOnlyTheNextRecordsOfItsOwnEpoch() {
    View view = new View(new Stamp(EPOCH, 10), 100, new RedisClock());

    view.apply(records(11, scope(1)));
    view.apply(Records.at(0, new Stamp(EPOCH + 2, 10), scope(1)));
    assertThat(view.pos()).isEqualTo(10);
    view.apply(records(9, scope(1), scope(2)));

    assertThat(view.pos()).isEqualTo(11);
    assertThat(view.isValid(10, new long[] {scope(1)})).isTrue();
    assertThat(view.isValid(10, new long[] {scope(2)})).isFalse();
  }

  @Test
  void readerOnAnotherThreadNeverMissesARecordUpToThePositionThatItRead() throws Exception {
    View view = new View(new Stamp(EPOCH, 0), 64, new RedisClock());
    int records = 3_000_000;
    CompletableFuture<Long> missed =
        CompletableFuture.supplyAsync(
            () -> {
              long count = 0;
              for (long pos = view.pos(); pos < records; pos = view.pos()) {
                long seq = Math.max(1, pos - pos % 60);
                count += pos > 0 && view.isValid(seq - 1, new long[] {Scopes.mix(seq)}) ? 1 : 0;
              }
              return count;
            });

    for (long seq = 1; seq <= records; seq++) {
      view.apply(records(seq - 1, Scopes.mix(seq)));
    }

    assertThat(missed.get(1, TimeUnit.MINUTES)).isZero();
  }

  /** Redis holds these hashes, and nodes of different releases must agree on them. */
  @Test
  void scopesNeverChange() {
    assertThat(
            List.of(
                Scopes.ofKey("product", "42"), Scopes.ofTag("brand:7"), Scopes.ofCache("product")))
        .map(Long::toHexString)
        .containsExactly("485c667dd5dd434b", "132bb3c372b0b93b", "7019f549455bfdc8");
  }

  private static long scope(int key) {
    return Scopes.ofKey("c", "k" + key);
  }

  private static Records records(long after, long... scopes) {
    return Records.at(after, new Stamp(EPOCH, after), scopes);
  }
}
