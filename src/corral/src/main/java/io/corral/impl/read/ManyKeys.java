package io.corral.impl.read;

import io.corral.CorralException;
import io.corral.ErrorCode;
import io.corral.Source;
import io.corral.impl.config.Sizes;
import io.corral.impl.memory.Account;
import io.corral.impl.memory.Charge;
import io.corral.impl.tier.Tiers;
import io.corral.impl.value.Answer;
import io.corral.impl.value.Copy;
import io.corral.impl.value.Weights;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One read of many keys. It takes them a slice at a time, so that their flights are not all in
 * memory at once, and it stops as soon as the result is too large. It runs where its caller does.
 */
final class ManyKeys<T> {
  /** A key's place in the result. */
  private static final int ENTRY_BYTES = 56;

  /** Without a batch loader, more than this would only wait for permits. */
  private static final int KEYS_FOR_SINGLE_LOADS = 512;

  private static final String MEMORY = "what the node's maxMemory allows";

  /** Reads some keys together, and refuses the misses unless the call may wait. */
  interface Slice<T> {
    Map<String, Future<@Nullable T>> read(
        List<String> keys, Function<Answer, @Nullable T> present, BooleanSupplier mayWait);
  }

  /**
   * What is wanted.
   *
   * @param mostBytes the limit for the encoded values together
   */
  record Asked<T>(
      List<String> keys, boolean batches, long mostBytes, Function<Answer, @Nullable T> present) {}

  private final Tiers tiers;
  private final Asked<T> asked;
  private final Slice<T> slice;
  private final Account account;
  private final Charge charge;
  private final int mostASlice;
  private final Map<String, T> values = new LinkedHashMap<>();
  private final Promise<Map<String, T>> result = Promise.promise();
  private final long keyBytes;
  private long encodedBytes;
  private long heldBytes;
  private int next;

  ManyKeys(Reading reading, Account account, Asked<T> asked, Slice<T> slice) {
    this.tiers = reading.tiers();
    this.asked = asked;
    this.slice = slice;
    this.account = account;
    this.charge = account.open();
    this.mostASlice =
        asked.batches
            ? asked.keys.size()
            : Math.max(KEYS_FOR_SINGLE_LOADS, 2 * reading.options().getMaxConcurrentLoads());
    this.keyBytes = asked.keys.stream().mapToLong(key -> ENTRY_BYTES + Weights.ofText(key)).sum();
    this.heldBytes = keyBytes;
  }

  /** The map has the keys' order, and leaves out those that are presented as null. */
  Future<Map<String, T>> read() {
    readOn();
    return result.future().andThen(ended -> charge.release());
  }

  /** Slices of local hits end at once. They need no room, and must not deepen the stack. */
  private void readOn() {
    List<String> keys = asked.keys;
    while (next < keys.size() && !result.future().isComplete()) {
      int count =
          Math.min(
              mostASlice,
              tiers.loads().valuesANextSlice(keys.size(), Admitted.costOf(keys.get(next))));
      List<String> some = keys.subList(next, next + Math.min(count, keys.size() - next));
      next += some.size();
      Map<String, Future<@Nullable T>> results = slice.read(some, this::take, this::pay);
      Future<?> all = Future.all(List.copyOf(results.values()));
      if (!all.succeeded()) {
        all.onFailure(this::fail)
            .onSuccess(
                ended -> {
                  results.forEach(this::collect);
                  readOn();
                });
        return;
      }
      results.forEach(this::collect);
    }
    result.tryComplete(values);
  }

  /** Once the call has failed, the rest of its slice is dropped as it comes. */
  private @Nullable T take(Answer answer) {
    if (result.future().isComplete()) {
      return null;
    }
    Copy copy = answer.copy();
    T value = asked.present.apply(answer);
    boolean local = answer.source() == Source.LOCAL;
    encodedBytes += copy.size();
    heldBytes += local && copy.isShared() ? 0 : tiers.weights().ofValue(copy);
    if (encodedBytes > asked.mostBytes) {
      refuse(asked.mostBytes, "the limit");
    } else if (!local) {
      pay();
    }
    return value;
  }

  private boolean pay() {
    if (heldBytes > mostHeld()) {
      refuse(mostHeld(), MEMORY);
    } else if (!result.future().isComplete() && !charge.tryResize(heldBytes)) {
      fail(account.refuse(heldBytes));
    }
    return !result.future().isComplete();
  }

  /** What it has gathered may be what left no room. Then trying again later would not help. */
  private void fail(Throwable failure) {
    boolean noRoom = failure instanceof CorralException e && e.code() == ErrorCode.OVERLOADED;
    long whole = keyBytes + (heldBytes - keyBytes) / next * asked.keys.size();
    if (noRoom && heldBytes > mostHeld() / 2 && whole > mostHeld()) {
      refuse(mostHeld(), MEMORY);
    }
    result.tryFail(failure);
  }

  /** Half of the room for work leaves enough for the slice that is under way. */
  private long mostHeld() {
    return tiers.budget().forWork() / 2;
  }

  private void refuse(long limit, String whose) {
    result.tryFail(
        new CorralException(
            ErrorCode.TOO_LARGE,
            "the values take more than %s, which is %s; ask for fewer keys"
                .formatted(Sizes.about(limit), whose)));
  }

  private void collect(String key, Future<@Nullable T> read) {
    T value = read.result();
    if (value != null) {
      values.put(key, value);
    }
  }
}
