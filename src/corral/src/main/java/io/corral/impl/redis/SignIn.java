package io.corral.impl.redis;

import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.corral.RedisConfig;
import io.corral.impl.config.Durations;
import io.corral.impl.config.Secrets;
import io.corral.impl.config.Text;
import io.corral.impl.time.Loop;
import io.vertx.core.AsyncResult;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Gets the user and password for each new connection. Use it on the loop.
 *
 * <p>Suppliers may block, so they run on threads of their own, where one that hangs costs the
 * application no worker. Connections that open together share a call. A call that is overdue goes
 * on beside the next one, since it may be merely slow, and its late answer is used.
 */
final class SignIn {
  private static final Logger LOG = System.getLogger(SignIn.class.getName());

  /** Less than a link gives a handshake, so that the failure names its cause. */
  private static final long PATIENCE = SECONDS.toNanos(2);

  private static final long INTERRUPT_AFTER = SECONDS.toNanos(30);
  private static final int MOST_CALLS = 4;

  record Login(@Nullable String user, @Nullable String password) {
    @Override
    public String toString() {
      return Secrets.MASK;
    }
  }

  private final Loop loop;
  private final RedisConfig config;
  private final Deque<Thread> calls = new ArrayDeque<>();

  /** The answer of the call that is not yet overdue. */
  private @Nullable Future<Login> awaited;

  /** Set from when a call is overdue until one answers. */
  private boolean silent;

  private @Nullable Login late;
  private long lateUntil;
  private boolean failing;

  SignIn(Loop loop, RedisConfig config) {
    this.loop = loop;
    this.config = config;
  }

  Future<Login> credentials() {
    if (config.getUserSupplier() == null && config.getPasswordSupplier() == null) {
      return succeededFuture(new Login(config.getUser(), config.getPassword()));
    }
    if (late != null && loop.now() < lateUntil) {
      return succeededFuture(late);
    }
    if (awaited == null && calls.size() < MOST_CALLS) {
      awaited = call();
    } else if (awaited == null) {
      // The newest has had the least time to get anywhere.
      calls.getLast().interrupt();
    }
    // Failing at once gives each caller this reason, where a wait would end in its own timeout.
    return !silent && awaited != null ? awaited : failedFuture(overdue());
  }

  private Future<Login> call() {
    Promise<Login> answer = Promise.promise();
    Thread thread =
        new Thread(
            () -> {
              Future<Login> result = ask();
              loop.execute(() -> answer.handle(result));
            },
            "corral-sign-in");
    thread.setDaemon(true);
    thread.start();
    calls.add(thread);
    Loop.Timer interruption = loop.schedule(INTERRUPT_AFTER, thread::interrupt);
    Future<Login> timely = loop.within(PATIENCE, answer.future());
    Promise<Login> told = Promise.promise();
    timely.onComplete(
        result -> {
          awaited = null;
          if (answer.future().isComplete()) {
            silent = false;
            told.handle(noted(result));
          } else {
            answer.future().onSuccess(this::keep);
            silent = true;
            told.handle(noted(failedFuture(overdue())));
          }
        });
    answer
        .future()
        .onComplete(
            ended -> {
              calls.remove(thread);
              interruption.cancel();
            });
    return told.future();
  }

  private void keep(Login credentials) {
    silent = false;
    late = credentials;
    lateUntil = loop.now() + PATIENCE;
  }

  /** Open connections go on working, so nothing else would tell of this before it is too late. */
  private AsyncResult<Login> noted(AsyncResult<Login> result) {
    if (result.failed() && !failing) {
      LOG.log(
          Level.WARNING, "No new connection to Redis can sign in: " + Text.reason(result.cause()));
    } else if (result.succeeded() && failing) {
      LOG.log(Level.INFO, "New connections to Redis have a password again");
    }
    failing = result.failed();
    return result;
  }

  private static Throwable overdue() {
    return new Secrets.Unavailable(
        "the supplier or file of redis.password or redis.user gave no answer in "
            + Durations.format(PATIENCE));
  }

  private Future<Login> ask() {
    try {
      String user = get("redis.user", config.getUserSupplier(), config.getUser());
      String password = get("redis.password", config.getPasswordSupplier(), config.getPassword());
      return password == null
          ? failedFuture(new Secrets.Unavailable("the supplier of redis.password returned null"))
          : succeededFuture(new Login(user, password));
    } catch (Secrets.Unavailable e) {
      return failedFuture(e);
    }
  }

  private static @Nullable String get(
      String option,
      @Nullable Supplier<? extends @Nullable String> supplier,
      @Nullable String fixed) {
    String value;
    try {
      value = supplier == null ? fixed : supplier.get();
    } catch (Secrets.Unavailable e) {
      throw e;
    } catch (Throwable e) {
      // Neither its message nor its cause is passed on: they may quote a token.
      throw new Secrets.Unavailable(
          "the supplier of " + option + " threw " + e.getClass().getName());
    }
    if (supplier != null && value != null && value.isBlank()) {
      throw new Secrets.Unavailable("the supplier of " + option + " returned empty text");
    }
    return value;
  }
}
