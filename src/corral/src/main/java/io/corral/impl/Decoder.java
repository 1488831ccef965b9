package io.corral.impl;

import static io.vertx.core.Future.succeededFuture;

import io.corral.Codec;
import io.corral.impl.cache.Content;
import io.corral.impl.cache.Copy;
import io.corral.impl.cache.ValueType;
import io.corral.impl.codec.Codecs;
import io.vertx.core.Future;
import org.jspecify.annotations.Nullable;

/** One declaration's way from a copy to a value. Any thread may call it. */
record Decoder<V>(Codec<V> codec, ValueType type) {
  /** The copy's value: the shared one if there is one, or else freshly decoded. */
  @SuppressWarnings("unchecked") // Codecs of one ValueType decode to one class.
  @Nullable V valueOf(Copy copy) {
    Future<?> shared = copy.decodedAs(type);
    if (shared != null) {
      return (V) shared.result();
    }
    Content content = copy.content();
    if (content != null && copy.isReadableAs(type)) {
      return Codecs.decode(codec, content);
    }
    V value = content == null ? null : Codecs.decodeChecked(codec, content);
    copy.markReadable(type, value == null || codec.isShared() ? succeededFuture(value) : null);
    return value;
  }
}
