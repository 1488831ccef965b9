package io.corral.spring;

import io.corral.Corral;
import io.corral.CorralOptions;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.DisposableBean;

/** The application's node, on the application's Vert.x if it has one. */
final class EmbeddedNode implements DisposableBean {
  private static final Logger LOG = System.getLogger(EmbeddedNode.class.getName());

  private final @Nullable Vertx own;
  private final Corral corral;

  EmbeddedNode(@Nullable Vertx shared, CorralOptions options) {
    Vertx vertx = shared != null ? shared : newVertx();
    this.own = shared != null ? null : vertx;
    if (options.getRedis() == null) {
      LOG.log(
          Level.WARNING,
          "Corral has no Redis, so an eviction reaches only this process. If there are others, set"
              + " corral.redis or spring.data.redis.host");
    }
    try {
      this.corral = Waits.result(Corral.create(vertx, options));
    } catch (RuntimeException e) {
      closeVertx();
      throw e;
    }
  }

  /** Its threads keep no application from ending, and it leaves no files behind. */
  private static Vertx newVertx() {
    VertxOptions options = new VertxOptions().setUseDaemonThread(true);
    options.getFileSystemOptions().setClassPathResolvingEnabled(false).setFileCachingEnabled(false);
    return Vertx.vertx(options);
  }

  Corral corral() {
    return corral;
  }

  @Override
  public void destroy() {
    try {
      Waits.result(corral.close());
    } finally {
      closeVertx();
    }
  }

  private void closeVertx() {
    if (own != null) {
      Waits.result(own.close());
    }
  }
}
