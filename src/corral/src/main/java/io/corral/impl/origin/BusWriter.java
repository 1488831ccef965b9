package io.corral.impl.origin;

import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;

import io.corral.WriteRejectedException;
import io.corral.impl.codec.JsonValues;
import io.corral.impl.codec.MediaTypes;
import io.corral.impl.value.Content;
import io.corral.impl.write.Change;
import io.vertx.core.Future;
import io.vertx.core.eventbus.DeliveryOptions;
import io.vertx.core.eventbus.EventBus;
import io.vertx.core.eventbus.ReplyException;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Writes by asking an address on the event bus. */
record BusWriter(EventBus bus, String address, String cache, long timeoutMillis)
    implements ContextSink.Code {
  @Override
  public Future<Map<Change, Throwable>> write(List<Change> changes, BooleanSupplier mayStart) {
    JsonArray writes = new JsonArray();
    for (Change change : changes) {
      Content content = change.content();
      writes.add(
          new JsonObject()
              .put("id", change.id())
              .put("key", change.key())
              .put("value", content == null ? null : valueOf(content))
              .put("removed", content == null));
    }
    DeliveryOptions delivery =
        new DeliveryOptions().addHeader("action", "write").setSendTimeout(timeoutMillis);
    ContextSink.check(mayStart);
    return bus.request(address, JsonObject.of("cache", cache, "writes", writes), delivery)
        .compose(
            reply -> succeededFuture(Map.of()),
            failure ->
                failedFuture(
                    failure instanceof ReplyException reply
                            && DeclaredWriter.isFinal(reply.failureCode())
                        ? new WriteRejectedException(failure)
                        : failure));
  }

  private static @Nullable Object valueOf(Content content) {
    try {
      return MediaTypes.toJsonValue(content, JsonValues.FOR_BUS);
    } catch (IllegalArgumentException e) {
      throw new WriteRejectedException("the value is not valid " + content.mediaType());
    }
  }
}
