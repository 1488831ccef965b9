package io.corral.impl.wiring;

import static org.assertj.core.api.Assertions.assertThat;

import io.corral.impl.vertx.Internals;
import io.corral.testing.Await;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.junit5.VertxExtension;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(VertxExtension.class)
class InboxTest {
  private final List<String> order = new ArrayList<>();

  @Test
  void longLineHoldsUpNeitherAnotherLineNorATimer(Vertx vertx) {
    NodeLoop loop = new NodeLoop(vertx);
    Object flood = new Object();
    CountDownLatch allSubmitted = new CountDownLatch(1);
    loop.execute(() -> awaitQuietly(allSubmitted));

    loop.submit(flood, () -> loop.schedule(0, () -> order.add("timer")));
    for (int i = 0; i < 500; i++) {
      String name = "read " + i;
      loop.submit(
          flood,
          () -> {
            LockSupport.parkNanos(100_000);
            order.add(name);
          });
    }
    loop.submit(new Object(), () -> order.add("invalidation"));
    Future<Void> last = loop.call(flood, Future::succeededFuture);
    allSubmitted.countDown();
    Await.result(last);

    assertThat(order.subList(0, 100)).contains("timer", "invalidation");
    assertThat(order.stream().filter(name -> name.startsWith("read")))
        .containsExactlyElementsOf(IntStream.range(0, 500).mapToObj(i -> "read " + i).toList());
  }

  @Test
  void taskComesAfterWhatItsCallerExecutedFirst(Vertx vertx) {
    NodeLoop loop = new NodeLoop(vertx);
    int[] executed = {0};
    List<Future<Boolean>> inOrder = new ArrayList<>();

    for (int i = 1; i <= 20_000; i++) {
      int count = i;
      loop.execute(() -> executed[0] = count);
      inOrder.add(loop.call(() -> Future.succeededFuture(executed[0] >= count)));
    }

    assertThat(Await.results(inOrder)).containsOnly(true);
  }

  @Test
  void callerWhoseEventLoopBlocksHoldsUpNoOther(Vertx vertx) {
    NodeLoop loop = new NodeLoop(vertx);
    CountDownLatch submitted = new CountDownLatch(1);
    CountDownLatch over = new CountDownLatch(1);
    Internals.newContext(vertx, Internals.newEventLoop(vertx, Thread::new))
        .runOnContext(
            run -> {
              loop.submit(loop, () -> order.add("blocked"));
              submitted.countDown();
              awaitQuietly(over);
            });
    awaitQuietly(submitted);
    try {
      Await.result(loop.call(() -> Future.succeededFuture(order.add("other"))));
    } finally {
      over.countDown();
    }

    assertThat(order).containsExactly("blocked", "other");
  }

  @Test
  void taskThatThrowsStopsNoOther(Vertx vertx) {
    vertx.exceptionHandler(expected -> {});
    NodeLoop loop = new NodeLoop(vertx);

    loop.submit(
        loop,
        () -> {
          throw new IllegalStateException("expected by this test");
        });

    assertThat(Await.result(loop.call(() -> Future.succeededFuture("ran")))).isEqualTo("ran");
  }

  private static void awaitQuietly(CountDownLatch latch) {
    try {
      latch.await();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
