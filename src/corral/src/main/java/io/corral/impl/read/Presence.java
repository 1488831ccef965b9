package io.corral.impl.read;

import static io.vertx.core.Future.succeededFuture;

import io.corral.Mode;
import io.corral.Source;
import io.corral.impl.memory.Charge;
import io.corral.impl.memory.Incoming;
import io.corral.impl.tier.Tiers;
import io.corral.impl.value.Answer;
import io.corral.impl.value.CacheKey;
import io.corral.impl.value.Copy;
import io.vertx.core.Future;
import org.jspecify.annotations.Nullable;

/** Looks for a fresh value in both tiers, with no flight and no load. Call it on the loop. */
record Presence(Tiers tiers) {
  /** The read's charge keeps that of a value from Redis. */
  Future<@Nullable Answer> find(String text, Charge read) {
    if (!mayAnswer()) {
      return succeededFuture();
    }
    Copy local = tiers.local().get(text);
    if (local != null && tiers.isFresh(local)) {
      return succeededFuture(Answer.of(local, Source.LOCAL));
    }
    CacheKey key = tiers.keyOf(text);
    return tiers
        .fetches()
        .reserve(1)
        .compose(
            incoming ->
                tiers
                    .<@Nullable Answer>readShared(key, copy -> take(copy, incoming, read))
                    .andThen(ended -> incoming.charge().release()));
  }

  /** Rule 4(a). */
  private Future<@Nullable Answer> take(@Nullable Copy copy, Incoming incoming, Charge read) {
    if (copy == null || !mayAnswer() || !tiers.isFresh(copy)) {
      return succeededFuture();
    }
    incoming.settle(copy.fullSize());
    read.keep(incoming.charge());
    return succeededFuture(Answer.of(tiers.keep(copy), Source.REDIS));
  }

  private boolean mayAnswer() {
    return tiers.isLeased() && tiers.mode() != Mode.BYPASS;
  }
}
