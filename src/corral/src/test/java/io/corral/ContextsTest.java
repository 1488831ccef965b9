package io.corral;

import static io.corral.testing.Await.result;
import static io.vertx.core.Future.succeededFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.corral.testing.Await;
import io.corral.testing.Catalog;
import io.corral.testing.Database;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.ThreadingModel;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.internal.ContextInternal;
import io.vertx.core.internal.VertxInternal;
import io.vertx.junit5.VertxExtension;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Where callers, loaders and codecs run. */
@ExtendWith(VertxExtension.class)
class ContextsTest {
  private final Catalog catalog = new Catalog().put("42", "v1");
  private VertxInternal vertx;
  private Corral corral;

  @BeforeEach
  void start(Vertx vertx) {
    this.vertx = (VertxInternal) vertx;
    corral = result(Corral.create(vertx, new CorralOptions()));
  }

  @Test
  @SuppressWarnings("removal")
  void callersThatShareALoadEachResumeOnTheirOwnContextWithTheirOwnLocals() {
    CorralCache<String> cache = catalog.on(corral);
    catalog.hold();
    List<Future<Boolean>> resumed = new ArrayList<>();
    for (int caller = 0; caller < 50; caller++) {
      Integer local = caller;
      ContextInternal base =
          caller % 5 == 0 ? vertx.createWorkerContext() : vertx.createEventLoopContext();
      ContextInternal context = base.duplicate();
      context.putLocal("caller", local);
      Promise<Boolean> own = Promise.promise();
      resumed.add(own.future());
      result(
          on(
              context,
              () -> {
                cache
                    .get("42")
                    .map(
                        value ->
                            Vertx.currentContext() == context
                                && local.equals(ContextInternal.current().getLocal("caller")))
                    .onComplete(own);
                return succeededFuture();
              }));
    }
    catalog.awaitLoads(1);
    catalog.release();

    assertThat(Await.results(resumed)).containsOnly(true);
    assertThat(catalog.loads()).isOne();
  }

  @ParameterizedTest
  @EnumSource(names = {"EVENT_LOOP", "WORKER", "VIRTUAL_THREAD"})
  void whatIsChainedOnAnyCallRunsOnItsCallersContext(ThreadingModel model) {
    assumeTrue(model != ThreadingModel.VIRTUAL_THREAD || vertx.isVirtualThreadAvailable());
    CorralCache<String> cache = new Database().on(corral, Catalog.options());
    CorralCache<Buffer> copied =
        corral.cache(
            "bytes",
            Buffer.class,
            Catalog.options(),
            (key, load) -> succeededFuture(Buffer.buffer(key)));
    ContextInternal context = vertx.contextBuilder().withThreadingModel(model).build().duplicate();
    List<Supplier<Future<?>>> calls =
        List.of(
            () -> cache.getEntry("42"),
            () -> cache.getEntry("42"),
            () -> cache.get("missed"),
            () -> copied.get("k"),
            () -> copied.get("k"),
            () -> cache.get(""),
            () -> cache.get("own", catalog),
            () -> cache.get("failed", (key, load) -> Future.failedFuture("no")),
            () -> cache.getAll(List.of("42", "a", "b")),
            () -> cache.getAll(List.of("42")),
            () -> cache.getAll(List.of()),
            () -> cache.warm(List.of("c")),
            () -> cache.warm(List.of("")),
            () -> cache.update("42", () -> succeededFuture("v2")),
            () -> cache.put("42", "v3"),
            () -> cache.put("42", null),
            () -> cache.remove("42"),
            () -> cache.deadLetters().list(),
            () -> cache.deadLetters().retry(List.of("42")),
            () -> cache.deadLetters().discard(List.of("")),
            () -> cache.deadLetters().discardAll(),
            () -> cache.invalidate("42"),
            () -> cache.invalidate(""),
            cache::invalidateAll,
            () -> corral.invalidateTag("t"),
            () -> corral.setMode(Mode.NORMAL),
            () -> corral.setMode("product", Mode.NORMAL),
            () -> corral.inspect("product", "42"),
            () -> corral.top("product"),
            () -> Corral.of(vertx).close(),
            () -> Corral.create(vertx, new CorralOptions()),
            corral::status,
            corral::close);

    for (Supplier<Future<?>> call : calls) {
      Future<Context> resumed =
          on(
              context,
              () ->
                  call.get()
                      .transform(any -> Promise.promise().future())
                      .timeout(1, MILLISECONDS)
                      .<Context>transform(late -> succeededFuture(Vertx.currentContext())));
      assertThat(result(resumed)).as("call %d", calls.indexOf(call)).isSameAs(context);
    }
  }

  @Test
  @SuppressWarnings("removal")
  void loaderRunsWhereItWasRegisteredAndAPerCallLoaderWhereItWasPassed() {
    ContextInternal registrar = vertx.createEventLoopContext();
    ContextInternal caller = vertx.createEventLoopContext().duplicate();
    caller.putLocal("request", "mine");
    List<Context> seen = new CopyOnWriteArrayList<>();
    Catalog watched = new Catalog(load -> seen.add(Vertx.currentContext()));
    CorralCache<String> cache = result(on(registrar, () -> succeededFuture(watched.on(corral))));

    result(on(caller, () -> cache.get("a")));
    result(on(caller, () -> cache.get("b", watched)));

    assertThat(seen)
        .extracting(context -> ((ContextInternal) context).unwrap())
        .containsExactly(registrar, caller.unwrap());
    assertThat(seen)
        .extracting(context -> ((ContextInternal) context).<Object>getLocal("request"))
        .containsExactly(null, "mine");
  }

  @Test
  void codecNeverRunsOnTheNodesThread() {
    Set<String> threads = ConcurrentHashMap.newKeySet();
    Codec<String> watched =
        new Codec<>() {
          @Override
          public Buffer encode(String value) {
            threads.add(Thread.currentThread().getName());
            return Buffer.buffer(value);
          }

          @Override
          public String decode(Buffer bytes) {
            threads.add(Thread.currentThread().getName());
            return bytes.toString();
          }
        };
    CorralCache<String> cache =
        corral.cache("c", watched, Catalog.options(), (key, load) -> succeededFuture(key));

    Await.results(IntStream.range(0, 500).mapToObj(i -> cache.get("k" + i)).toList());

    assertThat(threads).isNotEmpty().noneMatch(thread -> thread.startsWith("corral"));
  }

  @Test
  void virtualThreadAwaitsAReadWhoseLoaderAwaitsToo() {
    assumeTrue(vertx.isVirtualThreadAvailable());
    CorralCache<String> cache = catalog.on(corral);
    Loader<String> awaiting = (key, load) -> succeededFuture(cache.get("42").await() + key);

    Future<String> read =
        on(
            vertx.createVirtualThreadContext(),
            () -> succeededFuture(cache.get("!", awaiting).await()));

    assertThat(result(read)).isEqualTo("v1!");
  }

  @Test
  void timeoutOfAMissFiresOnItsCallersContext() {
    CorralCache<String> cache = catalog.on(corral);
    ContextInternal context = vertx.createEventLoopContext();
    catalog.hold();

    Future<Context> resumed =
        on(
            context,
            () ->
                cache
                    .get("42")
                    .timeout(50, MILLISECONDS)
                    .transform(late -> succeededFuture(Vertx.currentContext())));

    assertThat(result(resumed)).isSameAs(context);
    catalog.release();
  }

  private static <T> Future<T> on(Context context, Supplier<Future<T>> task) {
    Promise<T> result = Promise.promise();
    context.runOnContext(run -> succeededFuture(task).compose(Supplier::get).onComplete(result));
    return result.future();
  }
}
