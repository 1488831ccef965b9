package io.corral.impl.vertx;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.testing.Await;
import io.vertx.core.Context;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.junit5.VertxExtension;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The target has no timer and no socket, so nothing else would wake it. */
@ExtendWith(VertxExtension.class)
class CrossingTest {
  private final List<Integer> run = new CopyOnWriteArrayList<>();
  private Context giver;
  private Context target;

  @BeforeEach
  void startLoops(Vertx vertx) {
    giver = Internals.newContext(vertx, null);
    target =
        Internals.newContext(
            vertx, Internals.newEventLoop(vertx, Executors.defaultThreadFactory()));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 15, 16, 17, 1000})
  void everyTaskOfATurnRunsInOrder(int tasks) {
    giver.runOnContext(turn -> give(tasks));

    Await.until(() -> assertThat(run).isEqualTo(IntStream.range(0, tasks).boxed().toList()));
  }

  @Test
  void fullBatchDoesNotWaitForTheEndOfTheTurn() {
    Promise<List<Integer>> seen = Promise.promise();
    CompletableFuture<List<Integer>> last = new CompletableFuture<>();

    giver.runOnContext(
        turn -> {
          give(15);
          Internals.handOver(target, () -> last.complete(List.copyOf(run)));
          seen.complete(last.completeOnTimeout(List.of(), 10, SECONDS).join());
        });

    assertThat(Await.result(seen.future())).hasSize(15);
  }

  @Test
  void taskFromAPlainThreadWakesTheTargetAtOnce() {
    give(1);

    Await.until(() -> assertThat(run).containsExactly(0));
  }

  private void give(int tasks) {
    IntStream.range(0, tasks).forEach(task -> Internals.handOver(target, () -> run.add(task)));
  }
}
