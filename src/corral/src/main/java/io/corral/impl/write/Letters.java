package io.corral.impl.write;

import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;

import io.corral.CorralException;
import io.corral.ErrorCode;
import io.corral.impl.config.Text;
import io.vertx.core.Future;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Lists, retries and discards a cache's dead letters. Call it on the loop. */
public final class Letters {
  private final Writing writing;
  private final WriteQueue queue;

  Letters(Writing writing) {
    this.writing = writing;
    this.queue = writing.queue();
  }

  public Future<List<WriteQueue.Letter>> list(Place after) {
    return explained(queue.letters(after));
  }

  /** With null for all keys. */
  public Future<Integer> retry(@Nullable List<String> keys) {
    int version = writing.options().getVersion();
    return explained(forEachPage(keys, page -> queue.retry(page, version)));
  }

  /** With null for all keys. */
  public Future<Integer> discard(@Nullable List<String> keys) {
    return explained(
        forEachPage(
            keys,
            // Even after a failure, which may have been only the reply's.
            page -> {
              Future<Integer> found = queue.discard(page);
              return found.transform(ended -> writing.invalidate(page)).compose(confirmed -> found);
            }));
  }

  private Future<Integer> forEachPage(
      @Nullable List<String> keys, Function<List<String>, Future<Integer>> action) {
    if (keys == null) {
      // Counted first, or a letter that is rejected again at once would be retried for ever.
      WriteQueue.Claim look = new WriteQueue.Claim(0, 0, 0, Place.START, 0);
      return queue.take(look).compose(taken -> forOldest(taken.state().letters(), 0, action));
    }
    Future<Integer> found = succeededFuture(0);
    for (int from = 0; from < keys.size(); from += WriteQueue.WRITES_A_CALL) {
      List<String> page =
          keys.subList(from, Math.min(keys.size(), from + WriteQueue.WRITES_A_CALL));
      found = found.compose(sum -> action.apply(page).map(more -> sum + more));
    }
    return found;
  }

  private Future<Integer> forOldest(
      long left, int sum, Function<List<String>, Future<Integer>> action) {
    return queue
        .letters(Place.START)
        .map(page -> page.stream().limit(left).map(letter -> letter.change().key()).toList())
        .compose(
            keys ->
                keys.isEmpty()
                    ? succeededFuture(sum)
                    : action
                        .apply(keys)
                        .compose(
                            more ->
                                writing
                                    .loop()
                                    .after(0)
                                    .compose(
                                        later ->
                                            forOldest(left - keys.size(), sum + more, action))));
  }

  private <T> Future<T> explained(Future<T> result) {
    return result.recover(
        failure ->
            failedFuture(
                failure instanceof CorralException
                    ? failure
                    : new CorralException(
                        ErrorCode.UNCONFIRMED,
                        "the dead letters of cache "
                            + writing.cache()
                            + " cannot be reached: "
                            + Text.reason(failure))));
  }
}
