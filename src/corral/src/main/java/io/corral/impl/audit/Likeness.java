package io.corral.impl.audit;

import static io.vertx.core.Future.succeededFuture;

import io.corral.impl.time.Loop;
import io.corral.impl.value.Content;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Compares values, of which null is an absent one. It takes a large value in slices, between which
 * the loop does its other work. On the loop.
 */
final class Likeness {
  private static final int BYTES_A_SLICE = 64 * 1024;
  private static final long OF_AN_ABSENCE = -1;

  private interface SliceTest {
    boolean passes(int from, int to);
  }

  private final Loop loop;

  Likeness(Loop loop) {
    this.loop = loop;
  }

  Future<Boolean> haveSameBytes(@Nullable Content one, @Nullable Content other) {
    if (one == null || other == null) {
      return succeededFuture(one == null && other == null);
    }
    byte[] these = one.bytes();
    byte[] those = other.bytes();
    return these.length != those.length
        ? succeededFuture(false)
        : allSlices(these.length, (from, to) -> Arrays.equals(these, from, to, those, from, to));
  }

  /** The same for two values that differ only in order and white space. */
  Future<Long> fingerprintOf(@Nullable Content content) {
    if (content == null) {
      return succeededFuture(OF_AN_ABSENCE);
    }
    TokenSum tokens = new TokenSum();
    return allSlices(
            content.length(),
            (from, to) -> {
              tokens.add(content.bytes(), from, to);
              return true;
            })
        .map(all -> tokens.finish());
  }

  private Future<Boolean> allSlices(int length, SliceTest test) {
    Promise<Boolean> passed = Promise.promise();
    next(0, length, test, passed);
    return passed.future();
  }

  private void next(int from, int length, SliceTest test, Promise<Boolean> passed) {
    int to = from + Math.min(length - from, BYTES_A_SLICE);
    boolean passes = test.passes(from, to);
    if (!passes || to == length) {
      passed.complete(passes);
    } else if (!loop.submit(this, () -> next(to, length, test, passed))) {
      passed.fail("the loop has ended");
    }
  }
}
