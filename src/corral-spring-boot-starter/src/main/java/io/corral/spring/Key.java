package io.corral.spring;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/**
 * A key of Spring's, as Corral knows it. Keys are equal if their texts and kinds are. An eviction
 * names only the text, so that of {@code 1} also reaches {@code 1L} and {@code "1"}.
 *
 * @param kind the class of a single value, whose text is then the plain one that SQL would give
 */
record Key(Object given, String text, Class<?> kind) {
  /** No character takes more than three bytes for each of its chars, and a key may have 900. */
  private static final int LONGEST = 300;

  static Key of(Object given) {
    String plain = KeyText.ofScalar(given);
    if (plain != null && isUsable(plain)) {
      return new Key(given, plain, KeyText.kindOf(given));
    }
    String text = KeyText.of(given);
    return new Key(given, isUsable(text) ? text : "#" + digest(text), Object.class);
  }

  /** Of every char, since half of a surrogate pair has no bytes in UTF-8. */
  static String digest(String text) {
    ByteBuffer chars = ByteBuffer.allocate(text.length() * Character.BYTES);
    chars.asCharBuffer().put(text);
    try {
      return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(chars.array()));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("every Java has SHA-256", e);
    }
  }

  private static boolean isUsable(String text) {
    if (text.isEmpty() || text.length() > LONGEST) {
      return false;
    }
    for (int i = 0; i < text.length(); i++) {
      if (Character.isSurrogate(text.charAt(i))) {
        return text.codePoints()
            .noneMatch(point -> Character.getType(point) == Character.SURROGATE);
      }
    }
    return true;
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Key key && text.equals(key.text) && kind == key.kind;
  }

  @Override
  public int hashCode() {
    return text.hashCode();
  }
}
