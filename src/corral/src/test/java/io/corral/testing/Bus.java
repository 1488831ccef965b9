package io.corral.testing;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.eventbus.DeliveryOptions;
import io.vertx.core.eventbus.Message;
import io.vertx.core.eventbus.ReplyException;
import io.vertx.core.eventbus.ReplyFailure;
import io.vertx.core.json.JsonObject;

/** A client on the event bus. */
public final class Bus {
  private Bus() {}

  public static Future<JsonObject> request(
      Vertx client, String address, String action, Object body) {
    DeliveryOptions options = new DeliveryOptions();
    if (action != null) {
      options.addHeader("action", action);
    }
    return client.eventBus().<JsonObject>request(address, body, options).map(Message::body);
  }

  public static JsonObject get(Vertx client, String address, String key) {
    return Await.result(request(client, address, "get", JsonObject.of("key", key)));
  }

  /** Gets a key, once the cluster has learned who listens on the address. */
  public static JsonObject whenListening(Vertx client, String address, String key) {
    Await.until(
        () ->
            assertThat(refusal(request(client, address, null, null)).failureType())
                .isEqualTo(ReplyFailure.RECIPIENT_FAILURE));
    return get(client, address, key);
  }

  public static ReplyException refusal(Future<JsonObject> request) {
    return (ReplyException) Await.failure(request);
  }
}
