package io.corral.impl.value;

import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What a codec has made of some bytes. With neither a value nor {@code shared}, each caller must
 * have the bytes decoded.
 *
 * @param value nobody changes it
 * @param shared whether every caller gets that very value, or null for an absent one
 * @param copier otherwise makes each caller's own from it
 * @param writer is likely to make the same bytes of it again, and runs no code of the user's but an
 *     enum's
 */
public record Decoded(
    ValueType type,
    @Nullable Object value,
    boolean shared,
    @Nullable UnaryOperator<Object> copier,
    @Nullable Function<Object, byte[]> writer) {

  public static Decoded shared(
      ValueType type, @Nullable Object value, @Nullable Function<Object, byte[]> writer) {
    return new Decoded(type, value, true, null, writer);
  }

  public static Decoded eachTime(ValueType type) {
    return new Decoded(type, null, false, null, null);
  }
}
