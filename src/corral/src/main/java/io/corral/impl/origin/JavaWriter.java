package io.corral.impl.origin;

import static io.vertx.core.Future.succeededFuture;
import static java.util.Objects.requireNonNull;

import io.corral.Codec;
import io.corral.Write;
import io.corral.WriteRejectedException;
import io.corral.Writer;
import io.corral.impl.codec.Codecs;
import io.corral.impl.config.Text;
import io.corral.impl.value.Content;
import io.corral.impl.write.Change;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Decodes writes, and calls a user's {@link Writer}. */
public record JavaWriter<V>(Writer<V> writer, Codec<V> codec, int version)
    implements ContextSink.Code {
  @Override
  public Future<Map<Change, Throwable>> write(List<Change> changes, BooleanSupplier mayStart) {
    List<Write<V>> writes = new ArrayList<>();
    Map<Change, Throwable> unreadable = new HashMap<>();
    for (Change change : changes) {
      try {
        writes.add(new Write<>(change.id(), change.key(), valueOf(change)));
      } catch (RuntimeException e) {
        unreadable.put(
            change,
            new WriteRejectedException("this node cannot read the value: " + Text.reason(e)));
      }
    }
    if (writes.isEmpty()) {
      return succeededFuture(unreadable);
    }
    ContextSink.check(mayStart);
    return requireNonNull(
            writer.write(List.copyOf(writes)), "the writer returned null, not a future")
        .map(unreadable);
  }

  private @Nullable V valueOf(Change change) {
    Content content = change.content();
    if (content != null && change.version() != version) {
      throw new IllegalArgumentException(
          "it is of version " + change.version() + ", not " + version);
    }
    return content == null ? null : Codecs.decodeChecked(codec, content);
  }
}
