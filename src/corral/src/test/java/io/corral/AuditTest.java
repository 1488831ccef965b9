package io.corral;

import static io.corral.testing.Await.result;
import static io.vertx.core.Future.succeededFuture;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.testing.Await;
import io.corral.testing.Catalog;
import io.corral.testing.Status;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.vertx.core.Vertx;
import io.vertx.core.json.JsonObject;
import io.vertx.junit5.VertxExtension;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** The audit on a real node. */
@ExtendWith(VertxExtension.class)
class AuditTest {
  private final MeterRegistry meters = new SimpleMeterRegistry();
  private final CacheOptions options =
      Catalog.options()
          .setAudit(new AuditOptions().setPerSecond(100).setGrace(Duration.ofMillis(20)));

  @Test
  void forgottenInvalidationIsCountedListedAndMendedWithNoPerCallLoader(Vertx vertx) {
    Corral corral = result(Corral.create(vertx, new CorralOptions().setMeterRegistry(meters)));
    Catalog catalog = new Catalog(load -> load.tag("brand:7")).put("42", "old secret");
    CorralCache<String> products = catalog.on(corral, options);
    CorralCache<String> perCall = corral.cache("per-call", String.class, options);
    AtomicInteger calls = new AtomicInteger();
    assertThat(auditOf(corral, "product").getString("freshness")).isEqualTo("no checks yet");

    result(perCall.get("42", (key, load) -> succeededFuture("v" + calls.incrementAndGet())));
    result(products.get("42"));
    Await.until(() -> assertThat(count("same")).isOne());
    catalog.put("42", "new secret");
    assertThat(result(products.get("42"))).isEqualTo("old secret");
    Await.until(() -> assertThat(count("differs")).isOne());

    JsonObject audit = auditOf(corral, "product");
    assertThat(audit.getString("freshness")).isEqualTo("50% of 2 checks");
    JsonObject found = audit.getJsonArray("latest").getJsonObject(0);
    assertThat(found.getString("key")).isEqualTo("42");
    assertThat(found.getJsonArray("tags")).containsExactly("brand:7");
    assertThat(found.getLong("ageMs")).isPositive();
    assertThat(Status.of(corral).encode()).doesNotContain("secret");
    Await.until(() -> assertThat(result(products.get("42"))).isEqualTo("new secret"));
    assertThat(calls).hasValue(1);
    assertThat(auditOf(corral, "per-call").getString("freshness")).isEqualTo("no checks yet");
  }

  @Test
  void optionsSurviveTheirJsonAndACopy() {
    CacheOptions read = new CacheOptions(new JsonObject("{\"audit\": {\"perSecond\": 0.5}}"));

    assertThat(new CacheOptions(new CacheOptions(read).toJson()).getAudit().toJson())
        .isEqualTo(JsonObject.of("perSecond", 0.5, "grace", "10s"));
    assertThat(new CacheOptions().getAudit()).isNull();
  }

  private double count(String outcome) {
    return meters
        .get("corral.audit")
        .tags("cache", "product", "outcome", outcome)
        .functionCounter()
        .count();
  }

  private static JsonObject auditOf(Corral corral, String cache) {
    return Status.of(corral).getJsonObject("audits").getJsonObject(cache);
  }
}
