package io.corral.impl.wiring;

import io.corral.Codec;
import io.corral.impl.codec.Codecs;
import io.vertx.core.buffer.Buffer;

/** Finds the codec for code that looks a cache up, and knows only the class of its values. */
final class SoughtCodecs {
  private SoughtCodecs() {}

  /** The declared one if it gives that class, or else the class's own. Throws if neither fits. */
  @SuppressWarnings("unchecked") // It was just found to give that class.
  static <V> Codec<V> of(NodeCache cache, Class<V> type) {
    Codec<?> declared = cache.decoders().latestCodec();
    if (declared == null) {
      return Codecs.forType(type);
    }
    Class<?> custom = Codecs.customClassOf(declared);
    if (custom == null ? Codecs.isJsonOf(declared, type) : valueClassOf(custom) == type) {
      return (Codec<V>) declared;
    }
    // Not the declared object: its class may have the same name and another class loader.
    Codec<V> plain = Codecs.forType(type);
    Codec<V> own = declared.isShared() ? plain.shared() : plain;
    if (!Codecs.describe(own).equals(Codecs.describe(declared))) {
      throw new IllegalArgumentException(
          "cache %s is declared with values in %s; look it up by their class or that codec, not %s"
              .formatted(cache.name(), Codecs.describe(declared), type.getTypeName()));
    }
    return own;
  }

  private static Class<?> valueClassOf(Class<?> codec) {
    try {
      // Of a method and its bridge, this finds the one with the more specific result.
      return codec.getMethod("decode", Buffer.class).getReturnType();
    } catch (NoSuchMethodException e) {
      throw new IllegalStateException("every codec decodes", e);
    }
  }
}
