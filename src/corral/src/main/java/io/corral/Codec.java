package io.corral;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.corral.impl.wiring.Factory;
import io.vertx.core.buffer.Buffer;

/**
 * Turns values into the bytes that Redis and other nodes get, and back. It is called from many
 * threads, and never with null.
 *
 * @param <V> the type of the values
 */
public interface Codec<V> {

  /**
   * JSON by Jackson. A value comes back equal field by field, or is refused with a message that
   * names the field and the way out. Values of a deeply immutable type are {@linkplain #shared()
   * shared}.
   */
  static <V> Codec<V> json(Class<V> type) {
    return Factory.jsonCodec(type);
  }

  /** Like {@link #json(Class)}, for a generic type such as {@code Set<Product>}. */
  static <V> Codec<V> json(TypeReference<V> type) {
    return Factory.jsonCodec(type.getType());
  }

  /**
   * Like {@link #json(Class)}, with the JSON that your mapper writes for clients and reads from
   * them and from origins. A value still comes back equal field by field, or is refused. Mix-ins
   * count as annotations, and your deserializers let in types that would be refused otherwise.
   *
   * <p>Corral works on a copy of the mapper as it is now, and never changes yours. The copy does
   * not indent, and reads no class name.
   *
   * @throws IllegalArgumentException if the mapper has default typing, or another format than JSON
   */
  static <V> Codec<V> json(ObjectMapper mapper, Class<V> type) {
    return Factory.jsonCodec(mapper, type);
  }

  /** Like {@link #json(ObjectMapper, Class)}, for a generic type such as {@code Set<Product>}. */
  static <V> Codec<V> json(ObjectMapper mapper, TypeReference<V> type) {
    return Factory.jsonCodec(mapper, type.getType());
  }

  /** UTF-8 text. */
  static Codec<String> string() {
    return Factory.codecFor(String.class);
  }

  /** Bytes as they are. Each read gets a copy. */
  static Codec<Buffer> buffer() {
    return Factory.codecFor(Buffer.class);
  }

  /** Returns the bytes of a value. */
  Buffer encode(V value);

  /**
   * Returns the value of these bytes, or throws if they are not of this codec's format. The read
   * then counts as a miss.
   */
  V decode(Buffer bytes);

  /** The media type of the bytes, which decides how HTTP and event-bus clients get them. */
  default String mediaType() {
    return "application/octet-stream";
  }

  /** Whether callers get one decoded object, rather than one each. */
  default boolean isShared() {
    return false;
  }

  /**
   * Returns this codec, marked so that a value is decoded once on each node and then given to every
   * caller. You promise that nobody changes it.
   */
  default Codec<V> shared() {
    return Factory.sharedCodec(this);
  }
}
