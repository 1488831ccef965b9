package io.corral.spring;

import io.corral.CacheOptions;
import java.time.Duration;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.convert.DurationStyle;

/** What an application has said for the cache that it had before, and still means. */
record SpringSettings(Binder binder) {
  private static final Duration TTL = Duration.ofMinutes(5);

  /** Callers who used to run a slow method themselves now wait for one who does. */
  private static final Duration LOAD_TIMEOUT = Duration.ofMinutes(1);

  private static final Pattern EXPIRY = Pattern.compile("expireAfterWrite\\s*=\\s*(\\w+)");

  /** Empty if nothing sets it apart from others. A prefix may do so for one of its deployments. */
  Optional<String> namespace() {
    Optional<String> name = get("spring.application.name", String.class);
    Optional<String> prefix = get("spring.cache.redis.key-prefix", String.class);
    return prefix.map(text -> name.orElse("") + "." + text).or(() -> name).map(Names::inCorral);
  }

  CacheOptions defaults() {
    Duration ttl =
        get("spring.cache.redis.time-to-live", Duration.class)
            .or(
                () ->
                    get("spring.cache.caffeine.spec", String.class)
                        .map(EXPIRY::matcher)
                        .filter(Matcher::find)
                        .map(expiry -> DurationStyle.detectAndParse(expiry.group(1))))
            .filter(given -> given.compareTo(Duration.ZERO) > 0)
            .orElse(TTL);
    CacheOptions options = new CacheOptions().setTtl(ttl).setLoadTimeout(LOAD_TIMEOUT);
    return get("spring.cache.redis.cache-null-values", Boolean.class).orElse(true)
        ? options
        : options.setNegativeTtl(Duration.ZERO);
  }

  private <T> Optional<T> get(String name, Class<T> type) {
    return Optional.ofNullable(binder.bind(name, type).orElse(null));
  }
}
