package io.corral.impl.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class HitCountTest {
  @Test
  void countIsExactWithMoreThreadsThanCellsThatComeAndGo() throws InterruptedException {
    HitCount count = new HitCount();
    for (int wave = 0; wave < 3; wave++) {
      List<Thread> threads =
          Stream.generate(
                  () ->
                      new Thread(() -> IntStream.range(0, 10_000).forEach(i -> count.increment())))
              .limit(150)
              .toList();
      threads.forEach(Thread::start);
      for (Thread thread : threads) {
        count.freeCells();
        thread.join();
      }
    }

    assertThat(count.sum()).isEqualTo(3 * 150 * 10_000);
  }
}
