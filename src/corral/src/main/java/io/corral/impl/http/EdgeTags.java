package io.corral.impl.http;

import io.corral.impl.coherence.Scopes;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;

/**
 * Scopes as edges know them. Tags there are global, so each namespace has its own.
 *
 * <p>A tag is 16 hex digits. A response's ETag is a hash of its body and its type, so all nodes
 * agree on it.
 */
public final class EdgeTags {
  private final long salt;

  public EdgeTags(String namespace) {
    this.salt = Scopes.ofCache(namespace);
  }

  public List<String> of(long[] scopes) {
    return Arrays.stream(scopes)
        .distinct()
        .mapToObj(scope -> HexFormat.of().toHexDigits(Scopes.mix(scope ^ salt)))
        .toList();
  }
}
