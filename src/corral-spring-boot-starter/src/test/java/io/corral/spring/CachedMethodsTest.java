package io.corral.spring;

import static io.corral.spring.Apps.result;
import static io.vertx.core.Future.succeededFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.corral.CacheOptions;
import io.corral.Corral;
import io.corral.CorralCache;
import io.corral.Invalidation;
import io.corral.spi.RunningNode;
import io.corral.spring.Shop.Product;
import io.vertx.core.DeploymentOptions;
import io.vertx.core.ThreadingModel;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.cache.Cache;
import org.springframework.data.domain.PageRequest;
import org.springframework.data.domain.Sort;
import org.springframework.transaction.reactive.TransactionalOperator;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;
import reactor.util.context.Context;

/** What the annotations do in one process, with no Redis. */
class CachedMethodsTest {
  private static final Apps APPS = new Apps();
  private static final Product LAMP = new Product(1, "lamp");
  private static Shop shop;
  private static CorralCacheManager caches;
  private static Corral corral;

  private final Rows rows = new Rows();

  @BeforeAll
  static void start() {
    var context = APPS.start(List.of(Shop.class));
    shop = context.getBean(Shop.class);
    caches = context.getBean(CorralCacheManager.class);
    corral = context.getBean(Corral.class);
  }

  @AfterAll
  static void stop() {
    APPS.close();
  }

  @BeforeEach
  void empty() {
    Shop.rows = rows;
    rows.put(1L, "lamp");
    rows.put(2L, "desk");
    caches.getCacheNames().forEach(name -> caches.getCache(name).clear());
  }

  @Test
  void everyWayToReturnAValueSharesItsEntry() {
    assertThat(shop.product(1)).isEqualTo(LAMP);

    assertThat(shop.product(1)).isEqualTo(LAMP);
    assertThat(shop.optional(1)).contains(LAMP);
    assertThat(shop.future(1)).isCompletedWithValue(LAMP);
    assertThat(shop.mono(1).block()).isEqualTo(LAMP);
    assertThat(rows.reads()).isOne();
  }

  @Test
  void absenceIsCached() {
    assertThat(shop.mono(9).block()).isNull();

    assertThat(shop.product(9)).isNull();
    assertThat(shop.optional(9)).isEmpty();
    assertThat(result(shop.future(9))).isNull();
    assertThat(rows.reads()).isOne();
  }

  @Test
  void methodsOfOtherTypesKeepTheirOwnValuesOfAKeyAndOneEvictionReachesAll() {
    for (String name : List.of("lamp", "torch")) {
      shop.rename(1, name);
      for (int round = 0; round < 2; round++) {
        assertThat(shop.product(1).name()).isEqualTo(name);
        assertThat(shop.name(1)).isEqualTo(name);
        assertThat(shop.flux(1).collectList().block()).containsExactly(name, "more");
      }
    }

    assertThat(rows.reads()).isEqualTo(6);
  }

  @Test
  void keysThatPrintAlikeNeverMeet() {
    List<Object> keys = List.of(1, 1L, "1", '1', List.of(1L), "[1]", "");
    keys.forEach(key -> rows.put(key, key.getClass().getName() + key));

    for (int round = 0; round < 2; round++) {
      assertThat(keys).allMatch(key -> shop.byKey(key).equals(key.getClass().getName() + key));
    }

    assertThat(rows.reads()).isEqualTo(keys.size());
  }

  @Test
  void collectionsAndPagesShareACache() {
    PageRequest request = PageRequest.of(2, 5, Sort.by(Sort.Order.desc("name").ignoreCase()));
    var loaded = shop.page(request);
    shop.all();

    assertThat(shop.page(PageRequest.of(2, 5, request.getSort())))
        .isEqualTo(loaded)
        .isNotSameAs(loaded);
    assertThat(shop.all()).containsExactly(LAMP);
    assertThat(rows.reads()).isEqualTo(2);
    assertThat(shop.page(request.first()).getNumber()).isZero();
    shop.evictAll();
    shop.all();
    assertThat(rows.reads()).isEqualTo(4);
  }

  @Test
  void idIsTheKeyThatOtherWritersName() {
    shop.product(1);
    rows.put(1L, "torch");

    corral.invalidate(new Invalidation().key("product", "1")).await();

    assertThat(shop.product(1).name()).isEqualTo("torch");
  }

  @Test
  void conditionAndUnlessKeepValuesOut() {
    rows.put(3L, "draft");

    for (long id : new long[] {1, 1, 2, 2, 3, 3}) {
      assertThat(shop.conditional(id).id()).isEqualTo(id);
    }

    assertThat(rows.reads()).isEqualTo(5);
  }

  @Test
  void severalCachesAreAllFilledAndAnyOfThemAnswers() {
    shop.inTwo(1);
    assertThat(caches.getCache("first").get(1L).get()).isEqualTo("lamp");
    assertThat(caches.getCache("second").get(1L).get()).isEqualTo("lamp");

    caches.getCache("first").evict(1L);
    shop.inTwo(1);
    assertThat(rows.reads()).isOne();

    rows.put(1L, "torch");
    caches.getCache("second").evict(1L);
    assertThat(shop.inTwo(1)).isEqualTo("torch");
  }

  @Test
  void fieldsThatAreHiddenFromClientsAreKeptAndCallersShareNothing() {
    rows.put("ann", "secret");
    shop.account("ann").roles.add("admin");
    shop.account("ann").roles.add("admin");

    assertThat(shop.account("ann").password).isEqualTo("secret");
    assertThat(shop.account("ann").roles).isEmpty();
    assertThat(rows.reads()).isOne();
  }

  @Test
  void valueThatWouldComeBackChangedIsReturnedAndNotStored() {
    assertThat(List.of(shop.untyped(1), shop.untyped(1))).containsOnly(LAMP);

    assertThat(rows.reads()).isEqualTo(2);
  }

  @Test
  void fluxThatNoCacheHoldsPassesAsItComes() {
    Flux<Long> endless = Flux.interval(Duration.ofMillis(1));
    shop.product(1);

    assertThat(shop.stream(false, endless).take(2).collectList().block()).containsExactly(0L, 1L);
    assertThat(shop.evictAfter(endless.take(2)).collectList().block()).containsExactly(0L, 1L);
    assertThatThrownBy(() -> shop.evictAfter(Flux.error(new ArithmeticException())).blockLast())
        .isInstanceOf(ArithmeticException.class);

    shop.product(1);
    assertThat(rows.reads()).isEqualTo(2);
  }

  @Test
  void evictionFollowsTheWriteOfAFluxWhoseSubscriberHasLeft() {
    CompletableFuture<Long> written = new CompletableFuture<>();
    shop.product(1);
    shop.evictAfter(Flux.just(0L).concatWith(Mono.fromFuture(written, true))).blockFirst();
    shop.product(1);
    assertThat(rows.reads()).isOne();

    rows.put(1L, "torch");
    written.complete(1L);

    await().untilAsserted(() -> assertThat(shop.product(1).name()).isEqualTo("torch"));
  }

  @Test
  void evictionFollowsTheWriteOfAFutureThatItsCallerHasCancelled() {
    CompletableFuture<Void> due = new CompletableFuture<>();
    shop.product(1);

    shop.renameLater(1, "torch", due).cancel(true);
    due.complete(null);

    await().untilAsserted(() -> assertThat(shop.product(1).name()).isEqualTo("torch"));
  }

  @Test
  void eachSubscriptionPutsItsResultUnderItsOwnKeyAndCondition() {
    Iterator<Product> made =
        List.of(new Product(0, "draft"), new Product(5, "bed"), new Product(6, "sofa")).iterator();
    Mono<Product> create = shop.createReactively(Mono.fromSupplier(made::next));

    create.block();
    assertThat(create.block()).isEqualTo(shop.product(5));
    assertThat(create.block()).isEqualTo(shop.product(6));
  }

  @Test
  void keyOfAMonoIsMadeWhenItsMethodIsCalled() {
    ThreadLocal<String> tenant = new ThreadLocal<>();
    tenant.set("ann");
    Mono<String> anns = shop.ofTenant(tenant, "ann's");
    tenant.set("bob");

    assertThat(anns.block()).isEqualTo("ann's");
    assertThat(shop.ofTenant(tenant, "bob's").block()).isEqualTo("bob's");
  }

  @Test
  void monoIsLoadedOnceThoughItsFirstSubscriberLeaves() {
    CompletableFuture<Void> begun = new CompletableFuture<>();
    CompletableFuture<String> part = new CompletableFuture<>();
    var leaving =
        shop.monoPage("a", () -> Mono.fromFuture(part).doOnSubscribe(to -> begun.complete(null)))
            .subscribe();
    result(begun);
    var waiting = shop.monoPage("a", () -> Mono.just("a second load")).toFuture();

    leaving.dispose();
    part.complete("the first load");

    assertThat(result(waiting)).isEqualTo("page of the first load");
  }

  @Test
  void subscriberThatLeavesHandsItsLoadOn() {
    CompletableFuture<Void> begun = new CompletableFuture<>();
    var hanging =
        shop.stream(true, Flux.<Long>never().doOnSubscribe(to -> begun.complete(null))).subscribe();
    result(begun);
    var waiting = shop.stream(true, Flux.just(7L)).collectList().toFuture();

    hanging.dispose();

    assertThat(result(waiting)).containsExactly(7L);
  }

  @Test
  void conditionOfAPutSeesWhatItsMethodHasDone() {
    assertThat(shop.product(4)).isNull();

    shop.create(new long[1], "made");

    assertThat(shop.product(4).name()).isEqualTo("made");
  }

  @Test
  void putThatWasMadeFromCachedValuesIsNotStored() throws Exception {
    shop.product(1);
    shop.putPage("a", () -> shop.product(1));

    shop.rename(1, "torch");

    assertThat(shop.page("a", () -> shop.product(1))).contains("torch");
  }

  @Test
  void methodMayBlockAnEventLoopOrAWorkerOfTheNodesOwnVertx() {
    Vertx vertx = RunningNode.of(corral).vertx();
    Supplier<String> work =
        () -> {
          shop.rename(1, "torch");
          shop.save(2, "table", () -> {});
          return shop.product(1).name() + " " + shop.product(2).name();
        };

    for (ThreadingModel model : List.of(ThreadingModel.EVENT_LOOP, ThreadingModel.WORKER)) {
      CompletableFuture<String> seen = new CompletableFuture<>();
      vertx.deployVerticle(
          context -> succeededFuture(seen.complete(work.get())),
          new DeploymentOptions().setThreadingModel(model));
      assertThat(result(seen)).isEqualTo("torch table");
    }
  }

  @Test
  void methodsOwnExceptionReachesItsCallerAndIsNotCached() {
    var wrapper = new CompletionException(new IOException());

    assertThatThrownBy(() -> shop.checked(1)).isExactlyInstanceOf(IOException.class);
    assertThatThrownBy(
            () ->
                shop.page(
                    "a",
                    () -> {
                      throw wrapper;
                    }))
        .isSameAs(wrapper);
    assertThat(shop.product(1)).isEqualTo(LAMP);
  }

  @Test
  void methodRunsOnItsCallersThreadAndKeepsItsClassLoaderAndInterruption() throws Exception {
    Thread caller = Thread.currentThread();
    ClassLoader before = caller.getContextClassLoader();
    ClassLoader own = new ClassLoader(before) {};
    caller.setContextClassLoader(own);
    caller.interrupt();
    try {
      String page =
          shop.page(
              "a",
              () ->
                  List.of(
                      Thread.currentThread().equals(caller),
                      caller.getContextClassLoader().equals(own)));

      assertThat(page).isEqualTo("page of [true, true]");
      assertThat(Thread.interrupted()).isTrue();
    } finally {
      caller.setContextClassLoader(before);
    }
  }

  @Test
  void cachedMethodDependsOnThoseThatItCalls() throws Exception {
    shop.product(1);
    for (String name : List.of("torch", "light")) {
      shop.rename(1, name);
      for (int round = 0; round < 2; round++) {
        assertThat(shop.page("a", () -> shop.page("b", () -> shop.product(1)))).contains(name);
        assertThat(shop.monoPage("c", () -> shop.mono(1)).block()).contains(name);
      }
    }

    shop.rename(2, "table");
    assertThat(shop.page("a", () -> "a new load")).contains("light");
    assertThat(shop.monoPage("c", () -> Mono.just("a new load")).block()).contains("light");
  }

  @Test
  void twoLayersMayCacheUnderOneKey() {
    assertThat(shop.layered(1, shop)).isEqualTo(LAMP);
    assertThat(shop.layered(1, shop)).isEqualTo(LAMP);

    assertThat(rows.reads()).isOne();
  }

  /** With its own application, since a cache of the bean keeps every later put from storing. */
  @Test
  void methodDependsOnItsTagsAndOnCachesOfTheCorralBean() throws Exception {
    var context = APPS.start(List.of(Shop.class));
    Shop own = context.getBean(Shop.class);
    Corral bean = context.getBean(Corral.class);
    CorralCache<String> rates =
        bean.cache(
            "rate",
            String.class,
            new CacheOptions().setTtl(Duration.ofHours(1)),
            (key, load) -> succeededFuture(key));
    own.putPage("a", () -> rates.get("usd").await());
    rates.invalidate("usd").await();
    assertThat(own.page("a", () -> "a new load")).isEqualTo("page of a new load");

    own.fromCorral("eur", rates);
    own.fromCorral("eur", rates);
    rates.invalidate("eur").await();
    own.fromCorral("eur", rates);
    bean.invalidateTag("brand:7").await();
    own.fromCorral("eur", rates);

    assertThat(rows.reads()).isEqualTo(3);
  }

  @Test
  void reactiveCodeTagsOnAnyThreadAndEvictsTheTagAfterItsCommit() {
    Mono<String> page =
        shop.monoPage(
            "a",
            () -> ReactiveCacheTags.add("brand:7").then(Mono.fromCallable(() -> rows.read(1L))));
    Mono<String> ofOthers = page.contextWrite(context -> Context.empty());
    Mono<Void> evict = ReactiveCacheTags.evict(caches, "brand:7");
    var transaction = TransactionalOperator.create(new ReactiveTransactionsTest.Manager());
    page.block();

    rows.put(1L, "torch");
    Mono<List<String>> work = evict.thenMany(page.concatWith(ofOthers)).collectList();
    assertThat(transaction.transactional(work).block())
        .containsExactly("page of torch", "page of lamp");
    assertThat(page.block()).isEqualTo("page of torch");

    rows.put(1L, "light");
    assertThat(evict.then(page).subscribeOn(Schedulers.parallel()).block())
        .isEqualTo("page of light");
  }

  @Test
  void putIsStoredUnlessItsConditionFails() {
    shop.save(1, "torch", () -> {});
    shop.save(100, "chair", () -> {});

    assertThat(shop.optional(1)).contains(new Product(1, "torch"));
    assertThat(rows.reads()).isZero();
    shop.product(100);
    assertThat(rows.reads()).isOne();
  }

  @Test
  void earlyEvictionAlsoEndsWhatWasLoadedWhileItsMethodRan() {
    shop.product(1);

    shop.evictFirst(
        1,
        () -> {
          shop.product(1);
          rows.put(1L, "torch");
        });

    assertThat(shop.product(1).name()).isEqualTo("torch");
    assertThat(rows.reads()).isEqualTo(3);
  }

  @Test
  void methodThatThrowsEvictsOnlyIfItDoesSoEarly() {
    Runnable fail =
        () -> {
          throw new IllegalStateException();
        };
    shop.product(1);

    assertThatThrownBy(() -> shop.evictLast(1, fail)).isInstanceOf(IllegalStateException.class);
    shop.product(1);
    assertThat(rows.reads()).isOne();

    assertThatThrownBy(() -> shop.evictFirst(1, fail)).isInstanceOf(IllegalStateException.class);
    shop.product(1);
    assertThat(rows.reads()).isEqualTo(2);
  }

  @Test
  void plainPutIsStoredOnlyAfterAMissThatNoEvictionHasFollowed() {
    Cache cache = caches.getCache("product");
    shop.product(1);
    cache.put(1L, new Product(1, "of unknown age"));
    assertThat(cache.get(1L)).isNull();

    shop.evict(1);
    cache.put(1L, new Product(1, "read before the eviction"));
    assertThat(cache.get(1L)).isNull();

    cache.put(1L, new Product(1, "read after the miss"));
    assertThat(cache.get(1L, Product.class).name()).isEqualTo("read after the miss");
    assertThat(shop.product(1).name()).isEqualTo("read after the miss");
  }

  @Test
  void plainGetWithALoaderLoadsOnce() {
    Cache cache = caches.getCache("plain");

    assertThat(cache.get("a", () -> List.of(1L, "b"))).containsExactly(1L, "b");
    assertThat(cache.<Object>get("a", () -> "again")).isEqualTo(List.of(1L, "b"));
    assertThatThrownBy(
            () ->
                cache.get(
                    "b",
                    () -> {
                      throw new IOException();
                    }))
        .isInstanceOf(Cache.ValueRetrievalException.class)
        .hasCauseInstanceOf(IOException.class);
  }
}
