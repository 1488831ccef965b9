package io.corral.cluster.process;

import io.vertx.core.Future;

/** Only for {@code LibraryClasspathTest}, until it imports the fixture. */
public final class Wait {
  private Wait() {}

  public static <T> T result(Future<T> future) {
    return io.corral.testing.Wait.result(future);
  }
}
