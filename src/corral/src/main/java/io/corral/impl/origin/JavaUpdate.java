package io.corral.impl.origin;

import static java.util.Objects.requireNonNull;

import io.corral.CorralException;
import io.corral.ErrorCode;
import io.corral.Loader;
import io.corral.impl.codec.Decoder;
import io.corral.impl.config.Text;
import io.corral.impl.load.Origin;
import io.corral.impl.value.Loaded;
import io.vertx.core.Future;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Calls the write that a user gave to {@code update}, and keeps what it returns. */
public final class JavaUpdate<V> {
  private static final Logger LOG = System.getLogger(JavaUpdate.class.getName());

  private final Loader<V> write;
  private final Decoder<V> decoder;
  private volatile @Nullable V value;

  public JavaUpdate(Loader<V> write, Decoder<V> decoder) {
    this.write = requireNonNull(write, "write");
    this.decoder = decoder;
  }

  public Future<List<Loaded>> run(List<Origin.Request> one) {
    String key = one.get(0).key();
    JavaLoad<V> load = new JavaLoad<>(one.get(0), decoder);
    return requireNonNull(write.load(key, load), "the write returned null, not a future")
        .map(written -> List.of(finish(key, load, written)));
  }

  public @Nullable V value() {
    return value;
  }

  /** The origin has the value by now, so nothing may report the write as failed. */
  private Loaded finish(String key, JavaLoad<V> load, @Nullable V written) {
    value = written;
    try {
      return load.encodeAndFinish(written);
    } catch (RuntimeException e) {
      LOG.log(
          e instanceof CorralException coded && coded.code() == ErrorCode.OVERLOADED
              ? Level.DEBUG
              : Level.WARNING,
          "The value written to " + Text.quote(key) + " cannot be cached: " + Text.reason(e));
      return new Loaded(null, List.of(), null, /* noStore= */ true, null);
    }
  }
}
