package io.corral.impl.codec;

import static io.vertx.core.Future.succeededFuture;

import io.corral.Codec;
import io.corral.impl.codec.Codecs.Encoded;
import io.corral.impl.value.Content;
import io.corral.impl.value.Copy;
import io.corral.impl.value.Decoded;
import io.corral.impl.value.ValueType;
import io.corral.impl.value.Weights;
import io.vertx.core.Future;
import org.jspecify.annotations.Nullable;

/**
 * One declaration's way between values and copies. Any thread may call it.
 *
 * @param weights learns how much room the decoded values take that the local tier shares
 */
public record Decoder<V>(Codec<V> codec, ValueType type, Weights weights) {
  /** The completed future that all hits of the copy share, if there is one yet. */
  @SuppressWarnings("unchecked") // Codecs of one ValueType decode to one class.
  public @Nullable Future<@Nullable V> sharedValueOf(Copy copy) {
    return (Future<@Nullable V>) copy.decodedAs(type);
  }

  /** The copy's value: the shared one if there is one, or else freshly decoded. */
  public @Nullable V valueOf(Copy copy) {
    Future<@Nullable V> shared = sharedValueOf(copy);
    if (shared != null) {
      return shared.result();
    }
    Content content = copy.content();
    if (content != null && copy.isReadableAs(type)) {
      return Codecs.decode(codec, content);
    }
    V value = content == null ? null : Codecs.decodeChecked(codec, content);
    if (!copy.isReadable()) {
      copy.markReadable(decoded(value, copy.size()));
    }
    return value;
  }

  /** Encodes a loaded value. That reads it back, so its readers need not check it again. */
  public Content encode(V value) {
    Encoded<V> encoded = Codecs.encodeAndReadBack(codec, value);
    Content content = encoded.content();
    V readBack = encoded.readBack();
    return readBack == null
        ? content
        : new Content(
            content.mediaType(),
            content.bytes(),
            content.encoding(),
            decoded(readBack, content.bytes().length));
  }

  private Decoded decoded(@Nullable V value, int encodedSize) {
    if (value != null && !codec.isShared()) {
      return new Decoded(type, null);
    }
    if (value != null && weights.wantsSample()) {
      weights.addSample(encodedSize, Footprint.of(value));
    }
    return new Decoded(type, succeededFuture(value));
  }
}
