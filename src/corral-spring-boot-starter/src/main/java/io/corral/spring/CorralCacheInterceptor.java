package io.corral.spring;

import static java.util.Objects.requireNonNull;

import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.beans.factory.FactoryBean;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.cache.Cache;
import org.springframework.cache.interceptor.CacheInterceptor;
import org.springframework.cache.interceptor.CacheOperation;
import org.springframework.core.KotlinDetector;
import org.springframework.core.MethodClassKey;

/**
 * Runs a method whose caches are Corral's as a {@link CachedCall}, and leaves any other to Spring.
 * Spring's own way calls {@code get}, the method and {@code put} with nothing to link them, so
 * neither a stamp nor an election could span the method. Spring still finds the annotations and the
 * caches, and evaluates the expressions.
 */
@SuppressWarnings("serial") // Spring's own cannot be serialized either.
final class CorralCacheInterceptor extends CacheInterceptor {
  private static final Logger LOG = System.getLogger(CorralCacheInterceptor.class.getName());

  private record Annotated(
      Returns returns, List<CacheOperation> operations, List<CacheOperationMetadata> metadata) {}

  private final Map<MethodClassKey, Annotated> methods = new ConcurrentHashMap<>();
  private final ConfigurableListableBeanFactory beans;
  private volatile boolean started;

  CorralCacheInterceptor(CacheInterceptor original, ConfigurableListableBeanFactory beans) {
    this.beans = beans;
    configure(
        original::getErrorHandler, original::getKeyGenerator, original::getCacheResolver, null);
    setCacheOperationSource(original.getCacheOperationSource());
    setBeanFactory(beans);
  }

  @Override
  public void afterSingletonsInstantiated() {
    super.afterSingletonsInstantiated();
    String[] managers = beans.getBeanNamesForType(CorralCacheManager.class);
    started = managers.length > 0;
    Arrays.stream(managers).forEach(this::outlastCachingBeans);
    if (!started) {
      LOG.log(
          Level.WARNING,
          "The cache annotations do not use Corral, since the application sets spring.cache.type,"
              + " or has a CacheManager or CacheResolver of its own. Remove that to use Corral");
    }
  }

  @Override
  public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
    if (!started) {
      return super.invoke(invocation);
    }
    Object target = requireNonNull(invocation.getThis());
    Annotated method = annotated(invocation.getMethod(), target);
    List<AnnotationCall> operations = new ArrayList<>(method.operations.size());
    for (int i = 0; i < method.operations.size(); i++) {
      Evaluation evaluation =
          new Evaluation(method.metadata.get(i), invocation.getArguments(), target);
      if (!evaluation.isForCorral()) {
        return super.invoke(invocation);
      }
      operations.add(new AnnotationCall(method.operations.get(i), evaluation));
    }
    return operations.isEmpty()
        ? super.invoke(invocation)
        : method.returns.run(new Intercepted(invocation, operations, method.returns, this));
  }

  /** A bean may evict while it is destroyed. A factory's product, such as a repository, may too. */
  private void outlastCachingBeans(String manager) {
    for (String name : beans.getSingletonNames()) {
      Object bean = beans.getSingleton(name);
      if (bean instanceof FactoryBean<?>
          || (bean instanceof Advised advised && advised.indexOf(this) >= 0)) {
        beans.registerDependentBean(manager, name);
      }
    }
  }

  private Annotated annotated(Method method, Object target) {
    MethodClassKey key = new MethodClassKey(method, target.getClass());
    Annotated known = methods.get(key);
    if (known == null) {
      Class<?> type = AopProxyUtils.ultimateTargetClass(target);
      Collection<CacheOperation> found =
          requireNonNull(getCacheOperationSource()).getCacheOperations(method, type);
      List<CacheOperation> operations =
          found == null || KotlinDetector.isSuspendingFunction(method)
              ? List.of()
              : List.copyOf(found);
      known =
          new Annotated(
              Returns.of(method, target.getClass()),
              operations,
              operations.stream()
                  .map(one -> getCacheOperationMetadata(one, method, type))
                  .toList());
      methods.put(key, known);
    }
    return known;
  }

  /** Opens what Spring keeps to its subclasses. */
  private final class Evaluation extends CacheOperationContext
      implements AnnotationCall.Expressions {
    private final CacheOperationMetadata of;
    private final @Nullable Object[] given;

    Evaluation(CacheOperationMetadata metadata, @Nullable Object[] arguments, Object target) {
      super(metadata, arguments, target);
      this.of = metadata;
      this.given = arguments;
    }

    @Override
    public Evaluation fresh() {
      return new Evaluation(of, given, getTarget());
    }

    boolean isForCorral() {
      for (Cache cache : getCaches()) {
        if (!(cache instanceof SpringCache)) {
          return false;
        }
      }
      return true;
    }

    @Override
    @SuppressWarnings("unchecked") // Only such evaluations are passed on.
    public Collection<SpringCache> caches() {
      return (Collection<SpringCache>) getCaches();
    }

    @Override
    public boolean condition(@Nullable Object result) {
      return isConditionPassing(result);
    }

    @Override
    public boolean unless(@Nullable Object result) {
      return !canPutToCache(result);
    }

    @Override
    public @Nullable Object key(@Nullable Object result) {
      return generateKey(result);
    }
  }
}
