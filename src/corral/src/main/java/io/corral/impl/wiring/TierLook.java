package io.corral.impl.wiring;

import io.corral.impl.read.Presence;
import io.corral.impl.tier.Tiers;
import io.corral.impl.value.Copy;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.List;
import java.util.Objects;

/**
 * Tells whether a node could answer for some keys without a loader. A read would tell too, but it
 * would count as failed, and the status would show a problem where forwarding has left none.
 */
record TierLook(Tiers tiers) {
  private static final int KEYS_AT_ONCE = 64;

  /** Any thread may ask. */
  boolean isLocal(String key) {
    long now = tiers.loop().now();
    Copy copy = tiers.find(key, now);
    return copy != null && copy.isUnexpired(now);
  }

  /** Whether one tier or the other has a fresh value of each key. On the loop. */
  Future<Boolean> holdsAll(List<String> keys) {
    Promise<Boolean> held = Promise.promise();
    lookOn(keys, held);
    return held.future();
  }

  private void lookOn(List<String> keys, Promise<Boolean> held) {
    int count = Math.min(keys.size(), Math.min(KEYS_AT_ONCE, tiers.fetches().valuesASlice(0)));
    List<Future<Boolean>> looks = keys.subList(0, count).stream().map(this::holds).toList();
    Future.join(looks)
        .onComplete(
            all -> {
              boolean found = all.succeeded() && looks.stream().allMatch(Future::result);
              if (found && count < keys.size()) {
                tiers.loop().execute(() -> lookOn(keys.subList(count, keys.size()), held));
              } else {
                held.complete(found);
              }
            });
  }

  private Future<Boolean> holds(String key) {
    return new Presence(tiers).find(key, value -> {}).map(Objects::nonNull);
  }
}
