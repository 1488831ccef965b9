package io.corral;

import static java.util.Objects.requireNonNull;

import io.corral.impl.config.Text;
import io.corral.impl.key.KeyFormat;
import io.corral.impl.key.KeyFormats;

/**
 * A class of keys, and the text by which Redis, HTTP, SQL and the command line name each of them. A
 * key has exactly one text, which no other key of its class has, and which no release will change.
 *
 * <ul>
 *   <li>A {@code long}, {@code int} or {@code short} is its decimal, with no {@code +} or leading
 *       zero. A {@code boolean} is {@code t} or {@code f}.
 *   <li>A {@code UUID} is in lower case, and a {@code LocalDate} of the years 1 to 9999 is {@code
 *       yyyy-mm-dd}. An enum is its {@code name()}, and a {@code String} is itself.
 *   <li>A record of these, or of such records, is what PostgreSQL prints for {@code ROW(a,
 *       b)::text}, such as {@code (42,"desk lamp")}. A record of one component has the text of that
 *       component, which must not be null.
 * </ul>
 *
 * <p>Any thread may use it.
 *
 * @param <K> the type of the keys
 */
public final class KeyType<K> {
  private final Class<K> type;
  private final KeyFormat format;

  private KeyType(Class<K> type) {
    this.type = KeyFormats.boxed(type);
    this.format = KeyFormats.of(type);
  }

  /**
   * Examines a class. Keep the result, if you need it often.
   *
   * @throws IllegalArgumentException if the class is none of the above
   */
  public static <K> KeyType<K> of(Class<K> type) {
    try {
      return new KeyType<>(requireNonNull(type, "keyType"));
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          type.getTypeName() + " cannot be a key: " + e.getMessage(), e);
    }
  }

  /**
   * The text of a key. A cache takes it only if it is 1 to 1,024 bytes of well-formed Unicode.
   *
   * @throws CorralException with {@link ErrorCode#BAD_REQUEST} if the key is null, or has no text
   */
  public String text(K key) {
    if (!type.isInstance(key)) {
      throw new CorralException(
          ErrorCode.BAD_REQUEST,
          key == null
              ? "key is missing"
              : "key is a " + key.getClass().getName() + ", not " + this);
    }
    try {
      return format.write(key);
    } catch (IllegalArgumentException e) {
      throw new CorralException(ErrorCode.BAD_REQUEST, "key has no text: " + Text.reason(e));
    }
  }

  /**
   * The key that has this text.
   *
   * @throws CorralException with {@link ErrorCode#BAD_REQUEST} if there is none. Another spelling,
   *     such as {@code 007} for 7, is refused too, since no invalidation of the key would reach it.
   */
  public K parse(String text) {
    Object key;
    String own;
    try {
      key = format.read(requireNonNull(text, "text"));
      own = format.write(key);
    } catch (RuntimeException e) {
      throw new CorralException(
          ErrorCode.BAD_REQUEST,
          "key %s is no %s; it must be %s"
              .formatted(Text.quote(text), type.getSimpleName(), format.shape()),
          e);
    }
    if (!own.equals(text)) {
      throw new CorralException(
          ErrorCode.BAD_REQUEST,
          "key " + Text.quote(text) + " must be written as " + Text.quote(own));
    }
    return type.cast(key);
  }

  /** The name of the class, which is that of its wrapper if it is primitive. */
  @Override
  public String toString() {
    return type.getName();
  }
}
