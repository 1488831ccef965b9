package io.corral.impl.coherence;

import static io.vertx.core.Future.succeededFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.corral.impl.time.Loop;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Rule 28: raises the stamp of an entry from below the horizon, if Redis's archive shows that none
 * of the records since was about it. Use it on the loop.
 */
public final class Archive {
  private static final long TIMEOUT = MILLISECONDS.toNanos(750);

  private final Loop loop;
  private final Log log;
  private final Supplier<View> view;

  /** The questions of one turn of the loop go out together. */
  private @Nullable Question gathering;

  Archive(Loop loop, Log log, Supplier<View> view) {
    this.loop = loop;
    this.log = log;
    this.view = view;
  }

  /** Whether the view has forgotten the records after this stamp, and Redis may not have. */
  public boolean mayRaise(Stamp stamp) {
    View now = view.get();
    return stamp.epoch() == now.stamp().epoch() && now.locate(stamp) < now.horizon();
  }

  /** Returns a later stamp that is as true of the value, or else the same. It never fails. */
  public Future<Stamp> raise(Stamp stamp, long[] scopes) {
    if (Arrays.stream(scopes).anyMatch(scope -> scope == Scopes.ANY_RECORD)) {
      return succeededFuture(stamp);
    }
    Question question = questionAbout(stamp.epoch());
    int[] places = Scopes.hardAndSoft(scopes).mapToInt(question::placeOf).toArray();
    return question
        .answer
        .future()
        .map(
            archived ->
                Arrays.stream(places).allMatch(place -> archived.floors()[place] <= stamp.seq())
                    ? new Stamp(stamp.epoch(), Math.max(stamp.seq(), archived.through()))
                    : stamp)
        .otherwise(stamp);
  }

  private Question questionAbout(long epoch) {
    if (gathering == null || gathering.epoch != epoch || gathering.places.size() >= Log.PAGE) {
      Question next = new Question(epoch);
      gathering = next;
      loop.execute(next::ask);
    }
    return gathering;
  }

  private final class Question {
    final long epoch;
    final Map<Long, Integer> places = new LinkedHashMap<>();
    final Promise<Log.Archived> answer = Promise.promise();

    Question(long epoch) {
      this.epoch = epoch;
    }

    int placeOf(long scope) {
      return places.computeIfAbsent(scope, absent -> places.size());
    }

    void ask() {
      gathering = null;
      long[] scopes = places.keySet().stream().mapToLong(Long::longValue).toArray();
      loop.within(TIMEOUT, log.floors(epoch, scopes)).onComplete(answer);
    }
  }
}
