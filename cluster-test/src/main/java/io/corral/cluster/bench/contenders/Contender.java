package io.corral.cluster.bench.contenders;

import io.corral.cluster.bench.harness.JvmAddresses;
import java.util.Locale;

/** Who is measured. */
public enum Contender {
  CORRAL("Corral"),
  /** Corral on nodes that share only Redis. */
  ALONE("Corral alone"),
  JETCACHE("JetCache"),
  REDISSON("Redisson"),
  RECIPE("Recipe"),
  FLOOR("Floor");

  private final String label;

  Contender(String label) {
    this.label = label;
  }

  public String label() {
    return label;
  }

  /** Its name on the command line, in results and in the names of files. */
  public String id() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** Whether it is another project's cache, which runs on a classpath of its own. */
  public boolean isLibrary() {
    return this == JETCACHE || this == REDISSON;
  }

  /** Whether two callers get the very same object, even if one of them can change it. */
  public boolean sharesMutableValues() {
    return this != CORRAL && this != ALONE;
  }

  Client connect(JvmAddresses place) {
    return switch (this) {
      case CORRAL -> CorralClient.clustered(place);
      case ALONE -> CorralClient.alone(place);
      case JETCACHE -> new JetCacheClient(place);
      case REDISSON -> new RedissonMapClient(place);
      case RECIPE -> new RecipeClient(place);
      case FLOOR -> new FloorClient(place);
    };
  }
}
