package io.corral.impl;

import io.corral.CacheOptions;
import io.corral.edge.Edge;
import io.corral.impl.config.Fields;
import java.util.List;

/** What a cache's options must meet as a whole, which none of their setters can check. */
public final class Declaration {
  private Declaration() {}

  /** Throws, naming the option, if one is missing or does not fit the node's edges. */
  public static void check(String cache, CacheOptions options, List<Edge> edges) {
    Fields.within("caches." + cache, options::getTtl);
    Fields.within("caches." + cache, () -> checkEdgeTtls(options, edges));
  }

  private static void checkEdgeTtls(CacheOptions options, List<Edge> edges) {
    for (String type : options.getHttp().getEdgeTtls().keySet()) {
      if (!edges.isEmpty() && edges.stream().noneMatch(edge -> edge.type().equals(type))) {
        throw new IllegalArgumentException(
            "http.edgeTtls." + type + " names no type in edges; check its spelling");
      }
    }
  }
}
