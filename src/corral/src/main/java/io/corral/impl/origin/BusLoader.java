package io.corral.impl.origin;

import static io.vertx.core.Future.failedFuture;

import io.corral.Codec;
import io.corral.CorralException;
import io.corral.LoadException;
import io.corral.impl.codec.MediaTypes;
import io.corral.impl.config.Fields;
import io.corral.impl.config.Text;
import io.corral.impl.load.Origin;
import io.corral.impl.value.Loaded;
import io.vertx.core.Future;
import io.vertx.core.eventbus.DeliveryOptions;
import io.vertx.core.eventbus.EventBus;
import io.vertx.core.eventbus.ReplyException;
import io.vertx.core.eventbus.ReplyFailure;
import io.vertx.core.json.JsonObject;
import java.util.LinkedHashMap;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Loads by asking an address on the event bus. */
record BusLoader(EventBus bus, String address, String cache, long timeoutMillis)
    implements DeclaredLoader {

  @Override
  public Future<Loaded> load(Origin.Request request, @Nullable Codec<?> reader) {
    DeliveryOptions delivery =
        new DeliveryOptions().addHeader("action", "load").setSendTimeout(timeoutMillis);
    return bus.request(address, JsonObject.of("cache", cache, "key", request.key()), delivery)
        .recover(failure -> failedFuture(explain(failure)))
        .map(reply -> read(reply.body(), reader));
  }

  /** What the loader's own verticle has said keeps its number, as the loader's code. */
  private static Throwable explain(Throwable failure) {
    return failure instanceof ReplyException reply
            && reply.failureType() == ReplyFailure.RECIPIENT_FAILURE
        ? new Origin.Thrown(
            new LoadException(Integer.toString(reply.failureCode()), Text.reason(reply), reply))
        : failure;
  }

  private Loaded read(@Nullable Object body, @Nullable Codec<?> reader) {
    if (!(body instanceof JsonObject reply && reply.getValue("found") instanceof Boolean found)) {
      throw new IllegalArgumentException(
          address + " must reply with a JsonObject of {found, value}");
    }
    Object value = reply.getValue("value");
    if (found && value == null) {
      throw new IllegalArgumentException(address + " replied found: true, without a value");
    }
    LoadNotes notes = new LoadNotes();
    JsonObject given = new JsonObject(new LinkedHashMap<>(reply.getMap()));
    given.getMap().values().removeIf(Objects::isNull);
    try {
      Fields.of(given)
          .skip("found", "value")
          .strings("tags", tags -> tags.forEach(notes::tag))
          .duration("ttl", notes::ttl)
          .refuseOthers();
    } catch (IllegalArgumentException | CorralException e) {
      throw new IllegalArgumentException("in the reply of " + address + ", " + e.getMessage());
    }
    if (!found) {
      return notes.finish(null, null);
    }
    return notes.finish(MediaTypes.fromJsonValue(value, reader), null);
  }
}
