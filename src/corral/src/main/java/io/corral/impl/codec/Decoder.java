package io.corral.impl.codec;

import io.corral.Codec;
import io.corral.impl.codec.Codecs.Encoded;
import io.corral.impl.value.Content;
import io.corral.impl.value.Copy;
import io.corral.impl.value.Decoded;
import io.corral.impl.value.ValueType;
import io.corral.impl.value.Weights;
import io.vertx.core.Future;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One declaration's way between values and copies. Any thread may call it.
 *
 * @param weights learns how much room the decoded values take that the local tier holds
 */
public record Decoder<V>(Codec<V> codec, ValueType type, Weights weights) {
  /** The completed future that all hits of the copy share, if there is one yet. */
  @SuppressWarnings("unchecked") // Codecs of one ValueType decode to one class.
  public @Nullable Future<@Nullable V> sharedValueOf(Copy copy) {
    return (Future<@Nullable V>) copy.decodedAs(type);
  }

  /** A value for one caller, if the copy has one that can be copied. It never throws. */
  @SuppressWarnings("unchecked") // Codecs of one ValueType decode to one class.
  public @Nullable V copiedValueOf(Copy copy) {
    try {
      return (V) copy.copiedAs(type);
    } catch (RuntimeException constructorThrew) {
      return null;
    }
  }

  /** The copy's value: the shared one, or a copy of its template, or else freshly decoded. */
  public @Nullable V valueOf(Copy copy) {
    Future<@Nullable V> shared = sharedValueOf(copy);
    if (shared != null) {
      return shared.result();
    }
    V copied = copiedValueOf(copy);
    if (copied != null) {
      return copied;
    }
    Content content = copy.content();
    if (content == null) {
      if (!copy.isReadable()) {
        copy.markReadable(Decoded.shared(type, null, null));
      }
      return null;
    }
    if (copy.isReadableAs(type)) {
      return Codecs.decode(codec, content);
    }
    V value = Codecs.decodeChecked(codec, content);
    if (copy.isReadable()) {
      return value;
    }
    Decoded decoded = decoded(value, content);
    copy.markReadable(decoded);
    UnaryOperator<Object> copier = decoded.copier();
    return copier == null ? value : copyOf(value, copier);
  }

  /** Encodes a loaded value. That reads it back, so its readers need not check it again. */
  public Content encode(V value) {
    Encoded<V> encoded = Codecs.encodeAndReadBack(codec, value);
    Content content = encoded.content();
    V readBack = encoded.readBack();
    return readBack == null ? content : content.with(decoded(readBack, content));
  }

  /** It takes over the value, unless the result neither shares it nor has it as a template. */
  private Decoded decoded(V value, Content content) {
    int encodedSize = content.length();
    if (codec.isShared()) {
      if (weights.wantsSample()) {
        weights.addSample(encodedSize, Footprint.of(value));
      }
      return Decoded.shared(type, value, Codecs.writerOfShared(codec, content));
    }
    Templates templates = Codecs.templatesOf(codec, content);
    Copier copier = templates == null ? null : templates.copierOf(value);
    if (weights.wantsSample()) {
      weights.addSample(
          encodedSize,
          templates == null || copier == null ? 0 : templates.footprintOf(value, copier));
    }
    return copier == null
        ? Decoded.eachTime(type)
        : new Decoded(type, value, false, copier, Codecs.writerOfTemplates(codec, content));
  }

  @SuppressWarnings("unchecked") // A copy has the class of its original.
  private V copyOf(V value, UnaryOperator<Object> copier) {
    return (V) copier.apply(value);
  }
}
