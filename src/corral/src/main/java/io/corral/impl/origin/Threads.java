package io.corral.impl.origin;

import static java.util.Objects.requireNonNull;

import io.corral.impl.load.Parent;
import io.corral.impl.vertx.Internals;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import java.util.concurrent.Callable;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;

/**
 * The threads for users' code that blocks. Vert.x's workers would be too few, and are the
 * application's. Whoever takes one keeps to a limit of its own.
 */
public final class Threads {
  private static final int FIRST_WITH_VIRTUAL_THREADS = 21;

  public static final Executor EXECUTOR = newExecutor();

  private Threads() {}

  /** Runs the code of a blocking loader or writer, with its caller's context as the current one. */
  public static <T extends @Nullable Object> Future<T> block(Callable<T> code) {
    Context context = Vertx.currentContext();
    CallLocals locals = CallLocals.current();
    Parent parent = locals == null ? null : locals.parent();
    if (parent != null) {
      parent.onBlocking();
    }
    BlockingWrites writes = locals == null ? null : locals.writes();
    return writes == null ? start(context, code) : writes.inTurn(() -> start(context, code));
  }

  /** Runs each task on the thread that hands it in, with the context that is current now. */
  public static Executor inCurrentContext() {
    Context context = requireNonNull(Vertx.currentContext(), "call this in a loader");
    return task -> {
      Thread thread = Thread.currentThread();
      ClassLoader own = thread.getContextClassLoader();
      Internals.dispatch(
          context,
          () -> {
            thread.setContextClassLoader(own);
            task.run();
          });
    };
  }

  private static <T extends @Nullable Object> Future<T> start(
      @Nullable Context context, Callable<T> code) {
    Promise<T> result = Promise.promise();
    Runnable run =
        () -> {
          try {
            result.complete(code.call());
          } catch (Throwable failure) {
            result.tryFail(failure);
          }
        };
    EXECUTOR.execute(context == null ? run : () -> Internals.dispatch(context, run));
    return result.future();
  }

  private static Executor newExecutor() {
    if (Runtime.version().feature() < FIRST_WITH_VIRTUAL_THREADS) {
      return Executors.newCachedThreadPool(
          task -> {
            Thread thread = new Thread(null, task, "corral-blocking", 0, false);
            thread.setDaemon(true);
            thread.setContextClassLoader(Threads.class.getClassLoader());
            return thread;
          });
    }
    try {
      return (Executor) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("this JDK lacks its virtual threads", e);
    }
  }
}
