package io.corral.impl.wiring;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.corral.Codec;
import io.corral.Corral;
import io.corral.CorralOptions;
import io.corral.ManualClock;
import io.corral.impl.codec.Codecs;
import io.corral.impl.origin.Threads;
import io.corral.impl.vertx.VertxVersion;
import io.corral.spi.RunningNode;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.lang.reflect.Type;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** The one way from the public API into the rest of the library. */
public final class Factory {
  private Factory() {}

  public static Future<Corral> open(Vertx vertx, CorralOptions options) {
    VertxVersion.check();
    return NodeHost.of(vertx).open(options);
  }

  public static Corral borrow(Vertx vertx) {
    VertxVersion.check();
    return NodeHost.of(vertx).borrow();
  }

  public static RunningNode nodeOf(Corral corral) {
    if (corral instanceof Handle handle) {
      return handle.node();
    }
    throw new IllegalArgumentException("this is not a handle from Corral.create or Corral.of");
  }

  public static <T extends @Nullable Object> Future<T> block(Callable<T> code) {
    return Threads.block(code);
  }

  public static Future<Void> startVerticle(Vertx vertx, CorralOptions options) {
    VertxVersion.check();
    return NodeHost.of(vertx).retain(options);
  }

  public static Future<Void> stopVerticle(Context verticle) {
    NodeHost host = NodeHost.of(verticle.owner());
    return host.outlastOthers(verticle).compose(alone -> host.release());
  }

  public static ManualClock manualClock() {
    return new ManualTime();
  }

  public static <V> Codec<V> codecFor(Class<V> type) {
    return Codecs.forType(type);
  }

  public static <V> Codec<V> jsonCodec(Type type) {
    return Codecs.json(type);
  }

  public static <V> Codec<V> jsonCodec(ObjectMapper mapper, Type type) {
    return Codecs.json(mapper, type);
  }

  public static <V> Codec<V> sharedCodec(Codec<V> codec) {
    return Codecs.shared(codec);
  }
}
