package io.corral.impl.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.corral.impl.value.Content;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Pattern;

/** Makes ETags, and compares them as {@code If-None-Match} asks. */
final class EntityTags {
  private static final int BYTES = 16;
  private static final Pattern QUOTED = Pattern.compile("\"[^\"]*\"");

  private EntityTags() {}

  /** The same on every node, and after a reload that finds the same bytes. */
  static String of(Content content) {
    try {
      MessageDigest digest = MessageDigest.getInstance("SHA-256");
      digest.update((content.mediaType() + "\n").getBytes(UTF_8));
      return '"' + HexFormat.of().formatHex(digest.digest(content.bytes()), 0, BYTES) + '"';
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("every Java has SHA-256", e);
    }
  }

  /** Weakly, since a proxy that compresses a response puts W/ before its tag. */
  static boolean matches(List<String> ifNoneMatch, String etag) {
    return ifNoneMatch.stream()
        .anyMatch(
            header ->
                header.strip().equals("*")
                    || QUOTED.matcher(header).results().anyMatch(tag -> tag.group().equals(etag)));
  }
}
