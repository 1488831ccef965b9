package io.corral.impl.bus;

import static io.vertx.core.Future.succeededFuture;
import static java.util.Objects.requireNonNull;

import io.corral.CorralException;
import io.corral.ErrorCode;
import io.corral.impl.config.Text;
import io.corral.impl.vertx.Internals;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.eventbus.Message;
import io.vertx.core.eventbus.MessageConsumer;
import io.vertx.core.json.JsonObject;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One public address on the event bus, with its actions. Any thread may open and close it. */
public final class BusService {
  /** Turns the body of a request into that of its reply. */
  public interface Action extends Function<JsonObject, Future<JsonObject>> {}

  private final Context context;
  private final String address;
  private final AddressClaim claim;
  private final Map<String, Action> actions;
  private @Nullable MessageConsumer<Object> consumer;

  public BusService(
      Context context, String address, AddressClaim claim, Map<String, Action> actions) {
    this.claim = claim;
    this.context = context;
    this.address = address;
    this.actions = new TreeMap<>(actions);
  }

  public synchronized Future<Void> open() {
    if (consumer == null) {
      // A consumer belongs to the current context, and must outlive the verticle that is calling.
      Internals.dispatch(
          context, () -> consumer = context.owner().eventBus().consumer(address, this::serve));
    }
    return requireNonNull(consumer).completion();
  }

  public synchronized void close() {
    if (consumer != null) {
      consumer.unregister();
      consumer = null;
    }
  }

  private void serve(Message<Object> message) {
    succeededFuture(message)
        .compose(request -> actionOf(request).apply(bodyOf(request)))
        .onSuccess(message::reply)
        .onFailure(
            failure -> {
              // Anything uncoded comes from presenting a value that is not what its type says.
              ErrorCode code =
                  failure instanceof CorralException e ? e.code() : ErrorCode.LOAD_FAILED;
              message.fail(code.status(), code + ": " + Text.reason(failure));
            });
  }

  private Action actionOf(Message<?> request) {
    claim.check();
    String name = request.headers().get("action");
    Action action = name == null ? null : actions.get(name);
    if (action == null) {
      throw badRequest(
          "the action header is "
              + Text.quote(name)
              + "; "
              + address
              + " takes "
              + String.join(", ", actions.keySet()));
    }
    return action;
  }

  private static JsonObject bodyOf(Message<?> request) {
    if (request.body() instanceof JsonObject body) {
      return body;
    }
    if (request.body() == null) {
      return new JsonObject();
    }
    throw badRequest(
        "the body is a " + request.body().getClass().getSimpleName() + "; send a JsonObject");
  }

  private static CorralException badRequest(String message) {
    return new CorralException(ErrorCode.BAD_REQUEST, message);
  }
}
