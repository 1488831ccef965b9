package io.corral.spring;

import com.fasterxml.jackson.annotation.JsonIgnore;
import io.corral.CorralCache;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.CachePut;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.Caching;
import org.springframework.data.domain.Page;
import org.springframework.data.domain.PageImpl;
import org.springframework.data.domain.Pageable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Annotated methods of every kind, on rows that all instances share. */
class Shop {
  static volatile Rows rows = new Rows();

  record Product(long id, String name) {}

  static class Account {
    @JsonIgnore String password;
    List<String> roles = new ArrayList<>();

    public String getBroken() {
      throw new AssertionError("no getter is called");
    }
  }

  private static Product find(long id) {
    String name = rows.read(id);
    return name == null ? null : new Product(id, name);
  }

  @Cacheable("product")
  public Product product(long id) {
    return find(id);
  }

  @Cacheable(cacheNames = "product", sync = true)
  public Optional<Product> optional(long id) {
    return Optional.ofNullable(find(id));
  }

  @Cacheable("product")
  public CompletableFuture<Product> future(long id) {
    return CompletableFuture.completedFuture(find(id));
  }

  @Cacheable("product")
  public Mono<Product> mono(long id) {
    return Mono.fromCallable(() -> find(id));
  }

  @Cacheable("product")
  public Flux<String> flux(long id) {
    return Flux.defer(() -> Flux.just(rows.read(id), "more"));
  }

  @Cacheable("product")
  public String name(long id) {
    return rows.read(id);
  }

  @Cacheable("product")
  public Collection<Product> all() {
    return List.of(find(1));
  }

  @Cacheable("product")
  public Page<Product> page(Pageable request) {
    return new PageImpl<>(List.of(find(1)), request, 99);
  }

  @Cacheable("by:any key")
  public String byKey(Object key) {
    return rows.read(key);
  }

  @Cacheable(cacheNames = "product", condition = "#id > 1", unless = "#result.name == 'draft'")
  public Product conditional(long id) {
    return find(id);
  }

  @Cacheable({"first", "second"})
  public String inTwo(long id) {
    return rows.read(id);
  }

  @Cacheable("account")
  public Account account(String name) {
    Account account = new Account();
    account.password = rows.read(name);
    return account;
  }

  @Cacheable("product")
  public Product checked(long id) throws IOException {
    throw new IOException("no " + rows.read(id));
  }

  @Cacheable(cacheNames = "page", key = "#name")
  public String page(String name, Callable<Object> parts) throws Exception {
    return "page of " + parts.call();
  }

  @Cacheable(cacheNames = "page", key = "#name")
  public Mono<String> monoPage(String name, Supplier<Mono<?>> parts) {
    return Mono.delay(Duration.ofMillis(1))
        .flatMap(later -> parts.get())
        .map(part -> "page of " + part);
  }

  @Cacheable(cacheNames = "product", key = "#id")
  public Product layered(long id, Shop next) {
    return next.product(id);
  }

  @Cacheable(cacheNames = "page", key = "#key")
  public String fromCorral(String key, CorralCache<String> cache) {
    CacheTags.add("brand:7");
    return cache.get(key).await() + rows.read(1L);
  }

  @Cacheable("anything")
  public Object untyped(long id) {
    return find(id);
  }

  @Cacheable(cacheNames = "page", key = "'stream'", condition = "#cached")
  public Flux<Long> stream(boolean cached, Flux<Long> items) {
    return items;
  }

  @CacheEvict(cacheNames = "product", key = "1L")
  public Flux<Long> evictAfter(Flux<Long> items) {
    return items;
  }

  @CachePut(cacheNames = "product", key = "#id[0]", condition = "#id[0] != 0")
  public Product create(long[] id, String name) {
    id[0] = 4;
    return new Product(4, name);
  }

  @CachePut(cacheNames = "product", key = "#result.id", condition = "#result.id > 0")
  public Mono<Product> createReactively(Mono<Product> made) {
    return made;
  }

  @Cacheable(cacheNames = "page", key = "#tenant.get()")
  public Mono<String> ofTenant(ThreadLocal<String> tenant, String page) {
    return Mono.just(page);
  }

  @CachePut(cacheNames = "page", key = "#name")
  public String putPage(String name, Supplier<Object> parts) {
    return "page of " + parts.get();
  }

  @CacheEvict("product")
  public void evict(long id) {}

  @CacheEvict(cacheNames = "product", key = "#id")
  public void rename(long id, String name) {
    rows.put(id, name);
  }

  @CacheEvict(cacheNames = "product", key = "#id")
  public CompletableFuture<Void> renameLater(long id, String name, CompletableFuture<Void> due) {
    return due.thenRun(() -> rows.put(id, name));
  }

  @CacheEvict(cacheNames = "product", key = "#id")
  public Mono<Void> renameReactively(long id, String name) {
    return Mono.fromRunnable(() -> rows.put(id, name));
  }

  @CacheEvict(cacheNames = "product", key = "#id", beforeInvocation = true)
  public void evictFirst(long id, Runnable work) {
    work.run();
  }

  @CacheEvict(cacheNames = "product", key = "#id", beforeInvocation = true)
  public Mono<Void> evictFirstReactively(long id, Runnable work) {
    return Mono.fromRunnable(work);
  }

  @CacheEvict(cacheNames = "product", key = "#id")
  public void evictLast(long id, Runnable work) {
    work.run();
  }

  @CacheEvict(cacheNames = "product", allEntries = true)
  public void evictAll() {}

  @Caching(
      put = @CachePut(cacheNames = "product", key = "#result.id", condition = "#result.id < 100"),
      evict = @CacheEvict(cacheNames = "first", key = "#id"))
  public Product save(long id, String name, Runnable afterCommit) {
    rows.put(id, name);
    afterCommit.run();
    return new Product(id, name);
  }
}
