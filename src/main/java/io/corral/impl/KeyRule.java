package io.corral.impl;

import io.corral.LoaderOptions;
import io.corral.impl.config.Limits;
import io.corral.impl.config.UrlTemplate;
import java.util.Collection;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Which keys a cache takes: those within the limits that also fit its origin's URL, if it has one.
 * A key that it refuses is the caller's mistake, and never counts as a failure of the origin.
 */
record KeyRule(Supplier<@Nullable LoaderOptions> origin) {

  String check(String key) {
    return fit(Limits.key(key));
  }

  /** Returns each key once. */
  List<String> check(Collection<String> keys, int most) {
    List<String> distinct = Limits.keys(keys, most);
    distinct.forEach(this::fit);
    return distinct;
  }

  private String fit(String key) {
    if (origin.get() instanceof LoaderOptions.Url url) {
      UrlTemplate.checkKey(url.url(), key);
    }
    return key;
  }
}
