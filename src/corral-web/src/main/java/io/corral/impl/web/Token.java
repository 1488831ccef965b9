package io.corral.impl.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;

/**
 * A token, kept as its digest. All digests are of one length, so the time that a comparison takes
 * tells neither a token's length nor how much of a guess was right.
 */
final class Token {
  private final byte[] digest;

  Token(String text) {
    try {
      digest = MessageDigest.getInstance("SHA-256").digest(text.getBytes(UTF_8));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("every JVM has SHA-256", e);
    }
  }

  boolean matches(Token other) {
    return MessageDigest.isEqual(digest, other.digest);
  }
}
