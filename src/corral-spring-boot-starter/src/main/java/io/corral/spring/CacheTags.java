package io.corral.spring;

import io.corral.Corral;

/** Tags for the values of annotated methods. */
public final class CacheTags {
  private CacheTags() {}

  /**
   * Lets {@link Corral#invalidateTag} reach the value of the {@code @Cacheable} or {@code CachePut}
   * method that this thread is running. Anywhere else, it does nothing.
   */
  public static void add(String tag) {
    Scope scope = Scope.current();
    if (scope != null) {
      scope.tag(tag);
    }
  }
}
