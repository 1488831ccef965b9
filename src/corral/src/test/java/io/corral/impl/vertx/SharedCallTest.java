package io.corral.impl.vertx;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class SharedCallTest {
  private final List<Promise<String>> calls = new ArrayList<>();
  private final SharedCall<String> shared = new SharedCall<>(() -> Future.future(calls::add));

  @Test
  void callersWhoArriveDuringACallShareTheNext() {
    Future<String> first = shared.get();
    List<Future<String>> later = List.of(shared.get(), shared.get());
    assertThat(calls).hasSize(1);

    calls.get(0).fail("broken");
    calls.get(1).complete("new");

    assertThat(first.cause()).hasMessage("broken");
    assertThat(later).extracting(Future::result).containsExactly("new", "new");
    assertThat(calls).hasSize(2);
    assertThat(shared.get().isComplete()).isFalse();
    assertThat(calls).hasSize(3);
  }

  @Test
  void callThatThrowsDoesNotHoldUpTheNext() {
    SharedCall<String> broken =
        new SharedCall<>(
            () -> {
              throw new IllegalStateException("broken");
            });

    assertThat(List.of(broken.get(), broken.get())).allMatch(Future::failed);
  }
}
