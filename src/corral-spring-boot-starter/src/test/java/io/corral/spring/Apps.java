package io.corral.spring;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import org.springframework.boot.Banner;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.autoconfigure.aop.AopAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.cache.autoconfigure.CacheAutoConfiguration;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.context.ConfigurableApplicationContext;

/** Starts Spring Boot applications, and closes them. */
final class Apps implements AutoCloseable {
  @EnableCaching
  @ImportAutoConfiguration({
    CorralAutoConfiguration.class,
    CacheAutoConfiguration.class,
    AopAutoConfiguration.class
  })
  static class Caching {}

  private final List<ConfigurableApplicationContext> started = new ArrayList<>();

  /** With caching and these beans, and none of the rest of the class path. */
  ConfigurableApplicationContext start(List<Class<?>> beans, String... properties) {
    return start(
        new SpringApplicationBuilder(beans.toArray(Class<?>[]::new))
            .sources(Caching.class)
            .web(WebApplicationType.NONE)
            .properties(properties));
  }

  ConfigurableApplicationContext start(SpringApplicationBuilder builder) {
    var context = builder.bannerMode(Banner.Mode.OFF).registerShutdownHook(false).run();
    started.add(context);
    return context;
  }

  static <T> CompletableFuture<T> onAThread(Callable<T> call) {
    return CompletableFuture.supplyAsync(
        () -> {
          try {
            return call.call();
          } catch (Exception e) {
            throw new CompletionException(e);
          }
        },
        task -> new Thread(task).start());
  }

  static <T> T result(CompletableFuture<T> future) {
    return future.orTimeout(1, TimeUnit.MINUTES).join();
  }

  @Override
  public void close() {
    started.forEach(ConfigurableApplicationContext::close);
  }
}
