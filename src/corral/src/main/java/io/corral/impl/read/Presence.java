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
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Looks for a fresh value in both tiers, with no flight and no load. Call it on the loop. */
public record Presence(Tiers tiers) {
  /** Gives {@code holder} the charge for a value from Redis, which it may retain. */
  public Future<@Nullable Answer> find(String text, Consumer<Charge> holder) {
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
                    .shared()
                    .read(key, incoming)
                    .compose(copy -> take(copy, incoming, holder))
                    .andThen(ended -> incoming.charge().release()));
  }

  /** Rule 4(a). */
  private Future<@Nullable Answer> take(
      @Nullable Copy copy, Incoming incoming, Consumer<Charge> holder) {
    if (copy == null || !mayAnswer() || !tiers.isFresh(copy)) {
      return succeededFuture();
    }
    incoming.settle(copy.fullSize());
    holder.accept(incoming.charge());
    return succeededFuture(Answer.of(tiers.keep(copy), Source.REDIS));
  }

  private boolean mayAnswer() {
    return tiers.isStarted() && tiers.isLeased() && tiers.mode() != Mode.BYPASS;
  }
}
