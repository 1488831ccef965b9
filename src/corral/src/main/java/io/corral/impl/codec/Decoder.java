package io.corral.impl.codec;

import static io.vertx.core.Future.succeededFuture;

import io.corral.Codec;
import io.corral.impl.codec.Codecs.Encoded;
import io.corral.impl.codec.Templates.Template;
import io.corral.impl.value.Content;
import io.corral.impl.value.Copy;
import io.corral.impl.value.Decoded;
import io.corral.impl.value.ValueType;
import io.corral.impl.value.Weights;
import io.vertx.core.Future;
import java.util.function.Supplier;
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

  /** A value for one caller, if the copy has a template to make it of. It never throws. */
  public @Nullable V copiedValueOf(Copy copy) {
    Supplier<?> template = copy.templateAs(type);
    try {
      return template == null ? null : copyOf(template);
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
        copy.markReadable(new Decoded(type, succeededFuture(), null));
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
    Supplier<?> template = decoded.template();
    return template == null ? value : copyOf(template);
  }

  /** Encodes a loaded value. That reads it back, so its readers need not check it again. */
  public Content encode(V value) {
    Encoded<V> encoded = Codecs.encodeAndReadBack(codec, value);
    Content content = encoded.content();
    V readBack = encoded.readBack();
    return readBack == null
        ? content
        : new Content(
            content.mediaType(), content.bytes(), content.encoding(), decoded(readBack, content));
  }

  /** It takes over the value, unless the result neither shares it nor has it as a template. */
  private Decoded decoded(V value, Content content) {
    int encodedSize = content.bytes().length;
    if (codec.isShared()) {
      if (weights.wantsSample()) {
        weights.addSample(encodedSize, Footprint.of(value));
      }
      return new Decoded(type, succeededFuture(value), null);
    }
    Templates templates = Codecs.templatesOf(codec, content);
    Template template = templates == null ? null : templates.of(value);
    if (weights.wantsSample()) {
      weights.addSample(
          encodedSize, templates == null || template == null ? 0 : templates.footprintOf(template));
    }
    return new Decoded(type, null, template);
  }

  @SuppressWarnings("unchecked") // Codecs of one ValueType decode to one class.
  private V copyOf(Supplier<?> template) {
    return (V) template.get();
  }
}
