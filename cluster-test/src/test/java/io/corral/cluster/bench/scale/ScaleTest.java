package io.corral.cluster.bench.scale;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.corral.CacheOptions;
import io.corral.Corral;
import io.corral.CorralCache;
import io.corral.CorralOptions;
import io.corral.cluster.bench.harness.Arguments;
import io.corral.cluster.http.Product;
import io.corral.testing.Wait;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The measurements' own checks, without which their figures would mean nothing. */
class ScaleTest {
  @Test
  void editThatTheCacheMissedFailsTheCallers() {
    Vertx vertx = Vertx.vertx();
    try {
      Ledger ledger = new Ledger();
      Corral corral = Wait.result(Corral.create(vertx, new CorralOptions()));
      CorralCache<Product> cache =
          ledger.declare(corral, "product", new CacheOptions().setTtl(Kind.TTL));
      Wait.result(ledger.read(cache, "lamp"));
      Wait.result(ledger.edit("lamp", () -> cache.invalidate("lamp")));
      Wait.result(
          ClosedLoop.count(vertx.getOrCreateContext(), 4, 5000, i -> ledger.read(cache, "lamp")));
      assertThat(ledger.loads()).isEqualTo(2);

      Wait.result(ledger.edit("lamp", () -> Future.succeededFuture()));

      assertThatThrownBy(
              () ->
                  Wait.result(
                      ClosedLoop.count(
                          vertx.getOrCreateContext(), 4, 10, i -> ledger.read(cache, "lamp"))))
          .hasMessageContaining("after revision 2 of lamp was confirmed");
    } finally {
      Wait.result(vertx.close());
    }
  }

  @Test
  void soakLastsAsLongAsItIsTold() {
    assertThat(Soak.duration(Arguments.parse(List.of("--minutes", "2"))))
        .isEqualTo(Duration.ofMinutes(2));
  }
}
