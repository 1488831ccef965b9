package io.corral.spring;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.corral.spi.CallerCache.Present;
import java.lang.reflect.Method;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.core.ResolvableType;
import org.springframework.util.ClassUtils;
import org.springframework.util.ObjectUtils;

/** How a method gives its value: by returning it, or through a future or a publisher. */
interface Returns {
  boolean HAS_REACTOR =
      ClassUtils.isPresent("reactor.core.publisher.Mono", Returns.class.getClassLoader());

  /** That of the value, without its future or publisher. */
  ValueForm form();

  /** Gives what the caller gets. */
  @Nullable Object run(Intercepted call) throws Throwable;

  /** What {@code #result} is in the expressions of a read or a put. */
  default @Nullable Object resultOf(@Nullable Object value) {
    return value;
  }

  static Returns of(Method method, Class<?> target) {
    ResolvableType type = ResolvableType.forMethodReturnType(method, target);
    Method own = AopUtils.getMostSpecificMethod(method, target);
    if (own.getReturnType() != type.toClass() && type.isAssignableFrom(own.getReturnType())) {
      type = ResolvableType.forMethodReturnType(own, target);
    }
    if (type.toClass() == CompletableFuture.class || type.toClass() == CompletionStage.class) {
      return new Promised(ValueForm.of(type.getGeneric(0)));
    }
    Returns reactive = HAS_REACTOR ? ReactiveReturns.of(type) : null;
    return reactive != null ? reactive : new Plain(ValueForm.of(type));
  }

  /** Every step runs on the caller's thread, so the method has its caller's thread-local state. */
  record Plain(ValueForm form) implements Returns {
    @Override
    public @Nullable Object run(Intercepted call) throws Throwable {
      Present<Object> hit = call.localHit();
      if (hit != null) {
        return form.fromStored(hit.value());
      }
      CallingThread thread = new CallingThread();
      CallSetting setting = call.manager().settingOf(thread);
      return thread
          .await(new CachedCall(call, setting, inner -> completedFuture(call.proceed())).run())
          .get();
    }

    @Override
    public @Nullable Object resultOf(@Nullable Object value) {
      return ObjectUtils.unwrapOptional(value);
    }
  }

  /** Nothing blocks. Once a step has had to wait, the rest run on the starter's threads. */
  record Promised(ValueForm form) implements Returns {
    @Override
    public CompletableFuture<?> run(Intercepted call) {
      call.fixEarlyKeys();
      // A caller that cancelled the last step's own future would keep its evictions from running.
      return new CachedCall(call, call.manager().asyncSetting(), inner -> flatten(call.proceed()))
          .run()
          .copy();
    }

    private static CompletableFuture<@Nullable Object> flatten(@Nullable Object returned) {
      return returned instanceof CompletionStage<?> stage
          ? stage.toCompletableFuture().thenApply(value -> value)
          : completedFuture(null);
    }
  }
}
