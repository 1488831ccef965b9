package io.corral.spring;

import io.corral.spi.CallerCache.Present;
import java.util.List;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.interceptor.ExposeInvocationInterceptor;
import org.springframework.cache.interceptor.AbstractCacheInvoker;

/**
 * A call of an annotated method that has yet to run.
 *
 * @param operations at least one
 * @param errors has the application's {@code CacheErrorHandler}
 */
record Intercepted(
    MethodInvocation invocation,
    List<AnnotationCall> operations,
    Returns returns,
    AbstractCacheInvoker errors) {

  CorralCacheManager manager() {
    return operations.get(0).caches().iterator().next().manager();
  }

  /**
   * The short way of most calls: a method that only reads finds its value in this node's memory.
   */
  @Nullable Present<Object> localHit() {
    AnnotationCall first = operations.get(0);
    if (operations.size() > 1 || !first.isRead() || !first.applies(null)) {
      return null;
    }
    Scope.onRead(Scope.current());
    SpringCache cache = first.caches().iterator().next();
    Key key = first.key(null);
    return cache.manager().transactions().hasPendingChanges()
        ? null
        : cache.valuesOf(returns.form(), key).getLocal(key.text());
  }

  /** Call it on the caller's thread, since a key may be made of that thread's user or tenant. */
  void fixEarlyKeys() {
    operations.forEach(AnnotationCall::fixEarlyKey);
  }

  Intercepted forAnotherRun() {
    return new Intercepted(
        invocation,
        operations.stream().map(AnnotationCall::forAnotherRun).toList(),
        returns,
        errors);
  }

  boolean onlyReads() {
    return operations.stream().allMatch(AnnotationCall::isRead);
  }

  /** Whether any cache may be given the method's value. */
  boolean mayStore() {
    return operations.stream().anyMatch(one -> one.isPut() || (one.isRead() && one.applies(null)));
  }

  /** Runs the method on any thread, and again for each subscription. */
  @Nullable Object proceed() throws Throwable {
    return invocation instanceof ProxyMethodInvocation proxied
        ? ExposeInvocationInterceptor.INSTANCE.invoke(proxied.invocableClone())
        : invocation.proceed();
  }
}
