package io.corral.spring;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.corral.Invalidation;
import io.corral.spi.CallerCache;
import io.corral.spi.CallerCache.Present;
import io.corral.spi.LogPosition;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.Cache;
import org.springframework.cache.interceptor.AbstractCacheInvoker;
import org.springframework.cache.support.SimpleValueWrapper;
import org.springframework.core.ResolvableType;
import org.springframework.util.ObjectUtils;

/**
 * One cache, for the annotations and for code that calls Spring's {@link Cache} itself. Such code
 * names no type, so it finds the values of the types that this JVM has used in the cache.
 */
final class SpringCache implements Cache {
  private static final Logger LOG = System.getLogger(SpringCache.class.getName());
  private static final ValueForm UNTYPED = ValueForm.of(ResolvableType.forClass(Object.class));
  static final AbstractCacheInvoker THROWING = new AbstractCacheInvoker() {};

  private static final ClassValue<ValueForm> FORMS =
      new ClassValue<>() {
        @Override
        protected ValueForm computeValue(Class<?> type) {
          return ValueForm.of(ResolvableType.forClass(type));
        }
      };

  private record EntryTypes(ValueForm form, Class<?> ofKey) {}

  private record Shelf(EntryTypes kind, CallerCache<Object> values) {}

  /** A look that found nothing, and where the node was before it. */
  private record Missed(Key key, LogPosition at) {}

  private final CorralCacheManager manager;
  private final String name;
  private final String nameInCorral;
  private final Map<EntryTypes, CallerCache<Object>> byKind = new ConcurrentHashMap<>();
  private final Map<String, Shelf> byLabel = new ConcurrentHashMap<>();
  private final Set<String> refused = ConcurrentHashMap.newKeySet();

  @SuppressWarnings("ThreadLocalUsage") // There is one instance for each name.
  private final ThreadLocal<@Nullable Missed> lastMiss = new ThreadLocal<>();

  SpringCache(CorralCacheManager manager, String name) {
    this.manager = manager;
    this.name = name;
    this.nameInCorral = Names.inCorral(name);
  }

  CorralCacheManager manager() {
    return manager;
  }

  String nameInCorral() {
    return nameInCorral;
  }

  CallerCache<Object> valuesOf(ValueForm form, Key key) {
    EntryTypes kind = new EntryTypes(form, key.kind());
    CallerCache<Object> known = byKind.get(kind);
    return known != null ? known : byKind.computeIfAbsent(kind, this::open);
  }

  private CallerCache<Object> open(EntryTypes kind) {
    return byLabel.computeIfAbsent(
            kind.form.name() + " by " + kind.ofKey.getName(),
            label ->
                new Shelf(kind, manager.node().valuesOf(nameInCorral, label, kind.form.type())))
        .values;
  }

  /** The call goes on without the cache, as it may have had one that took any object. */
  void warnOfRefusal(ValueForm form, Throwable why) {
    if (refused.add(form.name())) {
      LOG.log(
          Level.WARNING,
          "Cache %s does not store a value of type %s. Declare a class that has just its fields, or mark a field transient: %s"
              .formatted(name, form.name(), why.getMessage()));
    }
  }

  @Override
  public String getName() {
    return name;
  }

  @Override
  public Object getNativeCache() {
    return manager.corral();
  }

  @Override
  public @Nullable ValueWrapper get(Object given) {
    Key key = Key.of(given);
    return manager.blocking(
        setting -> {
          LogPosition before =
              manager.transactions().positionBeforeWriting(setting, manager.node());
          return find(key, setting)
              .thenApply(
                  found -> {
                    boolean fills =
                        found == null
                            && !manager.transactions().visibility(setting).mayBeUncommitted();
                    lastMiss.set(fills ? new Missed(key, before) : null);
                    return found;
                  });
        });
  }

  @Override
  @SuppressWarnings("unchecked") // Spring's contract, if the caller names no class.
  public <T> @Nullable T get(Object key, @Nullable Class<T> type) {
    if (type != null) {
      valuesOf(FORMS.get(type), Key.of(key));
    }
    ValueWrapper found = get(key);
    Object value = found == null ? null : found.get();
    if (value != null && type != null && !type.isInstance(value)) {
      throw new IllegalStateException("the cached value is not a " + type.getName());
    }
    return (T) value;
  }

  @Override
  @SuppressWarnings("unchecked") // As above.
  public <T> @Nullable T get(Object key, Callable<T> loader) {
    Supplier<CompletableFuture<@Nullable Object>> load =
        () -> {
          try {
            return completedFuture(loader.call());
          } catch (Exception e) {
            return StepResult.failed(new ValueRetrievalException(key, loader, e));
          }
        };
    return (T) manager.blocking(setting -> read(Key.of(key), setting, load));
  }

  @Override
  public CompletableFuture<?> retrieve(Object key) {
    return find(Key.of(key), manager.asyncSetting());
  }

  @Override
  @SuppressWarnings("unchecked") // As above.
  public <T> CompletableFuture<T> retrieve(Object key, Supplier<CompletableFuture<T>> loader) {
    return (CompletableFuture<T>)
        read(Key.of(key), manager.asyncSetting(), () -> loader.get().thenApply(value -> value));
  }

  /**
   * Nobody knows how old the value is, unless this thread has just looked for the key in vain. So
   * any other put only evicts.
   */
  @Override
  public void put(Object given, @Nullable Object value) {
    Key key = Key.of(given);
    Missed missed = lastMiss.get();
    lastMiss.remove();
    manager.blocking(
        setting -> {
          Changes changes = new Changes();
          if (missed != null
              && missed.key.equals(key)
              && manager.transactions().mayStoreAPut(setting)) {
            ValueForm form =
                value == null || ObjectFields.isOfJdk(value.getClass())
                    ? UNTYPED
                    : FORMS.get(value.getClass());
            changes.put(this, key, new Changes.PendingPut(form, value, List.of(), missed.at, null));
          } else {
            changes.evict(this, key);
          }
          return changes.apply(setting, THROWING);
        });
  }

  @Override
  public @Nullable ValueWrapper putIfAbsent(Object key, @Nullable Object value) {
    throw new UnsupportedOperationException(
        "Corral cannot know how old the value is; use get(key, loader), which loads it once");
  }

  @Override
  public void evict(Object key) {
    Changes changes = new Changes();
    changes.evict(this, Key.of(key));
    apply(changes);
  }

  @Override
  public void clear() {
    Changes changes = new Changes();
    changes.evict(this, null);
    apply(changes);
  }

  private void apply(Changes changes) {
    manager.blocking(setting -> changes.apply(setting, THROWING));
  }

  /** A loader names no type either, so its value must be one of the JDK's. */
  private CompletableFuture<@Nullable Object> read(
      Key key, CallSetting setting, Supplier<CompletableFuture<@Nullable Object>> loader) {
    return new CallerRead(this, key, UNTYPED, value -> true, THROWING.getErrorHandler(), setting)
        .run(setting.outer(), inner -> Scope.within(new Scope(inner, null), loader));
  }

  private CompletableFuture<@Nullable ValueWrapper> find(Key key, CallSetting setting) {
    valuesOf(UNTYPED, key);
    Scope.onRead(setting.outer());
    Transaction transaction = setting.transaction();
    Invalidation pending = transaction == null ? null : transaction.pending();
    CompletableFuture<@Nullable ValueWrapper> found = completedFuture(null);
    for (Shelf shelf : byLabel.values()) {
      if (shelf.kind.ofKey == key.kind()) {
        found =
            found.thenCompose(
                earlier ->
                    earlier != null
                        ? completedFuture(earlier)
                        : setting
                            .after(
                                manager
                                    .node()
                                    .toBlockOn(
                                        () ->
                                            shelf.values.getIfPresent(
                                                key.text(),
                                                pending == null ? new Invalidation() : pending)))
                            .thenApply(present -> wrap(shelf.kind.form, present)));
      }
    }
    return found;
  }

  private static @Nullable ValueWrapper wrap(ValueForm form, @Nullable Present<Object> present) {
    return present == null
        ? null
        : new SimpleValueWrapper(ObjectUtils.unwrapOptional(form.fromStored(present.value())));
  }
}
