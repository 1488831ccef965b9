package io.corral.spring;

/** Tags for the values of annotated methods. */
public final class CacheTags {
  private CacheTags() {}

  /**
   * Lets {@link CorralCacheManager#evictTag} reach the value of the {@code @Cacheable} or {@code
   * CachePut} method that this thread is running. Anywhere else, it does nothing.
   */
  public static void add(String tag) {
    Scope scope = Scope.current();
    if (scope != null) {
      scope.tag(tag);
    }
  }
}
