package io.corral.spring;

import static java.util.stream.Collectors.joining;

import io.corral.CacheOptions;
import io.corral.CorralOptions;
import io.corral.RedisConfig;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.boot.context.properties.bind.AbstractBindHandler;
import org.springframework.boot.context.properties.bind.BindContext;
import org.springframework.boot.context.properties.bind.BindException;
import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.PropertySourcesPlaceholdersResolver;
import org.springframework.boot.context.properties.bind.UnboundConfigurationPropertiesException;
import org.springframework.boot.context.properties.bind.handler.NoUnboundElementsBindHandler;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.ConfigurationPropertyState;
import org.springframework.boot.context.properties.source.IterableConfigurationPropertySource;
import org.springframework.boot.context.properties.source.UnboundElementsSourceFilter;
import org.springframework.boot.convert.ApplicationConversionService;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.util.unit.DataSize;

/**
 * Reads {@code corral.*}. A cache's properties are bound straight to the setters of {@link
 * CacheOptions}, which check them. A name that nothing takes is refused.
 */
final class CorralProperties {
  private static final Logger LOG = System.getLogger(CorralProperties.class.getName());
  private static final ConfigurationPropertyName ROOT = ConfigurationPropertyName.of("corral");
  private static final ConfigurationPropertyName DEFAULTS = ROOT.append("defaults");
  private static final ConfigurationPropertyName CACHES = ROOT.append("caches");
  private static final ConfigurationPropertyName REDIS = ROOT.append("redis");

  /** The maps only take their names, which are bound again one by one. */
  record NodeProperties(
      @Nullable String namespace,
      @Nullable RedisProperties redis,
      @Nullable DataSize maxMemory,
      @Nullable Duration confirmTimeout,
      @Nullable Duration lease,
      @Nullable Integer logWindow,
      @Nullable Duration rideThrough,
      @Nullable Duration failoverOverlap,
      @Nullable Map<String, String> defaults,
      @Nullable Map<String, String> caches) {}

  private final Iterable<ConfigurationPropertySource> sources;
  private final Binder binder;
  private final CorralOptions node = new CorralOptions();
  private final CacheOptions defaults;
  private final Map<String, CacheOptions> byRelaxedName = new LinkedHashMap<>();
  private final List<String> names = new ArrayList<>();

  CorralProperties(ConfigurableEnvironment environment, BeanFactory beans) {
    ApplicationConversionService conversions = new ApplicationConversionService();
    // Each long among the options is a size.
    conversions.addConverter(String.class, Long.class, size -> DataSize.parse(size).toBytes());
    this.sources = ConfigurationPropertySources.get(environment);
    var placeholders = new PropertySourcesPlaceholdersResolver(environment);
    this.binder = new Binder(sources, placeholders, conversions);
    // One name is both a URL and a group, which Boot cannot bind at once.
    List<ConfigurationPropertySource> withoutUrl = new ArrayList<>();
    sources.forEach(source -> withoutUrl.add(source.filter(name -> !name.equals(REDIS))));
    SpringSettings spring = new SpringSettings(binder);
    this.defaults = spring.defaults();
    setNode(bindNode(new Binder(withoutUrl, placeholders)), spring, beans);
    bindCaches();
  }

  CorralOptions node() {
    return new CorralOptions(node);
  }

  /** Those that the application has configured or listed. */
  List<String> cacheNames() {
    return names;
  }

  CacheOptions optionsOf(String cache) {
    return byRelaxedName.getOrDefault(relaxed(cache), defaults);
  }

  private static NodeProperties bindNode(Binder binder) {
    try {
      return binder.bindOrCreate(ROOT, Bindable.of(NodeProperties.class), strictly());
    } catch (BindException failure) {
      // Boot would print their values, and one may be a password.
      if (failure.getCause() instanceof UnboundConfigurationPropertiesException unknown) {
        throw wrong(
            unknown.getUnboundProperties().stream()
                .map(one -> one.getName().toString())
                .collect(joining(", ")),
            "Corral has no such property");
      }
      throw failure;
    }
  }

  private void setNode(NodeProperties given, SpringSettings spring, BeanFactory beans) {
    node.setNamespace(spring.namespace().orElse("application"));
    set("namespace", given.namespace, node::setNamespace);
    set("max-memory", given.maxMemory, size -> node.setMaxMemory(size.toBytes()));
    set("confirm-timeout", given.confirmTimeout, node::setConfirmTimeout);
    set("lease", given.lease, node::setLease);
    set("log-window", given.logWindow, node::setLogWindow);
    set("ride-through", given.rideThrough, node::setRideThrough);
    set("failover-overlap", given.failoverOverlap, node::setFailoverOverlap);
    set(
        "redis",
        given.redis != null ? given.redis : RedisProperties.NONE,
        redis -> {
          RedisConfig config = redis.toConfig(binder, beans);
          if (config != null) {
            node.setRedis(config);
          }
        });
    if (node.getRedis() != null && given.namespace == null && spring.namespace().isEmpty()) {
      LOG.log(
          Level.WARNING,
          "This application shares its caches with any other on its Redis that has no name; set spring.application.name");
    }
  }

  private void bindCaches() {
    bind(DEFAULTS, defaults);
    for (ConfigurationPropertyName cache : configured().toList()) {
      String name = cache.getLastElement(ConfigurationPropertyName.Form.ORIGINAL);
      if (!byRelaxedName.containsKey(relaxed(name))) {
        names.add(name);
      }
      bind(
          cache, byRelaxedName.computeIfAbsent(relaxed(name), first -> new CacheOptions(defaults)));
    }
    binder.bind("spring.cache.cache-names", Bindable.listOf(String.class)).ifBound(names::addAll);
  }

  private Stream<ConfigurationPropertyName> configured() {
    List<ConfigurationPropertyName> found = new ArrayList<>();
    for (ConfigurationPropertySource source : sources) {
      if (source instanceof IterableConfigurationPropertySource listed) {
        listed.stream()
            .filter(CACHES::isAncestorOf)
            .forEach(name -> found.add(name.chop(CACHES.getNumberOfElements() + 1)));
      }
    }
    return found.stream().distinct();
  }

  private void bind(ConfigurationPropertyName name, CacheOptions options) {
    refuse(
        name.append("audit"),
        "an audit loads keys by itself, but a cached method runs only for its caller");
    refuse(name.append("loader"), "the cached method is the loader");
    refuse(name.append("writer"), "Spring's caches write nothing to the origin");
    refuse(name.append("http"), "the starter serves no values over HTTP");
    if (!binder.bind(name, Bindable.of(String.class)).orElseGet(() -> "").isEmpty()) {
      throw wrong(name.toString(), "it takes options, as in " + name + ".ttl");
    }
    // Boot would blame the whole cache for what a setter refuses.
    AtomicReference<ConfigurationPropertyName> last = new AtomicReference<>(name);
    BindHandler noting =
        new AbstractBindHandler(strictly()) {
          @Override
          public @Nullable Object onSuccess(
              ConfigurationPropertyName bound, Bindable<?> to, BindContext context, Object value) {
            last.set(bound);
            return super.onSuccess(bound, to, context, value);
          }
        };
    try {
      binder.bind(name, Bindable.ofInstance(options), noting);
    } catch (BindException failure) {
      throw failure.getCause() instanceof IllegalStateException
              && NestedExceptionUtils.getRootCause(failure)
                  instanceof IllegalArgumentException refusal
          ? wrong(String.valueOf(last.get()), refusal.getMessage())
          : failure;
    }
  }

  private void refuse(ConfigurationPropertyName option, String why) {
    for (ConfigurationPropertySource source : sources) {
      if (source.getConfigurationProperty(option) != null
          || source.containsDescendantOf(option) == ConfigurationPropertyState.PRESENT) {
        throw wrong(option.toString(), why + "; remove it");
      }
    }
  }

  private static <T> void set(String name, @Nullable T value, Consumer<T> setter) {
    try {
      if (value != null) {
        setter.accept(value);
      }
    } catch (IllegalArgumentException refusal) {
      throw wrong("corral." + name, refusal.getMessage());
    }
  }

  private static IllegalArgumentException wrong(String property, @Nullable String why) {
    return new IllegalArgumentException(property + " is wrong: " + why);
  }

  /** As with Boot's own, the environment and the system's properties may hold other names. */
  private static BindHandler strictly() {
    return new NoUnboundElementsBindHandler(BindHandler.DEFAULT, new UnboundElementsSourceFilter());
  }

  private static String relaxed(String name) {
    return name.toLowerCase(Locale.ROOT).replace("-", "").replace("_", "");
  }
}
