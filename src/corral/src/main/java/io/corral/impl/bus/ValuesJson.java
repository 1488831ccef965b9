package io.corral.impl.bus;

import static io.vertx.core.Future.succeededFuture;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.corral.CorralException;
import io.corral.ErrorCode;
import io.corral.impl.codec.JsonValues;
import io.corral.impl.codec.MediaTypes;
import io.corral.impl.coherence.Loop;
import io.corral.impl.config.Sizes;
import io.corral.impl.config.Text;
import io.corral.impl.memory.Account;
import io.corral.impl.memory.Budget;
import io.corral.impl.memory.Charge;
import io.corral.impl.memory.Use;
import io.corral.impl.value.Content;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.json.Json;
import io.vertx.core.json.JsonObject;
import java.io.ByteArrayOutputStream;
import java.util.Map;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** Makes the replies that hold a cache's values as JSON, within the memory budget. */
public final class ValuesJson {
  /** A smaller reply costs no more than its request did, and is made at once. */
  private static final long SMALL = 64 * Sizes.KB;

  /** Text grows in one buffer, and is copied to another. A tree is copied by the bus. */
  private static final int COPIES_OF_TEXT = 3;

  private static final int COPIES_OF_A_TREE = 2;

  /** The bus does not say when a reply has gone out. */
  private static final long ON_THE_BUS = MILLISECONDS.toNanos(250);

  private final Loop loop;
  private final Account account;
  private final long limit;

  public ValuesJson(Loop loop, Budget budget, String cache) {
    this.loop = loop;
    this.account = budget.urgentAccount(Use.RESPONSES, cache);
    this.limit = Math.min(64 * Sizes.MB, budget.forWork() / 5);
  }

  /** The most bytes of values in the reply to a read of many keys. */
  public long limit() {
    return limit;
  }

  /** The text <code>{"values": {key: value}}</code>. */
  public Future<byte[]> text(Context context, Map<String, Content> contents) {
    long bytes = sum(contents, content -> content.bytes().length);
    return make(context, COPIES_OF_TEXT * bytes, 0, () -> textOf(contents));
  }

  /** The same as objects, for the bus. */
  Future<JsonObject> tree(Map<String, Content> contents) {
    return make(
        requireNonNull(Vertx.currentContext()),
        COPIES_OF_A_TREE * sum(contents, MediaTypes::sizeOfJsonValue),
        ON_THE_BUS,
        () -> {
          JsonObject values = new JsonObject();
          contents.forEach(
              (key, content) -> naming(key, content, () -> values.put(key, valueOf(content))));
          return JsonObject.of("values", values);
        });
  }

  /** One value, for the bus. */
  Future<@Nullable Object> tree(@Nullable Content content) {
    return content == null
        ? succeededFuture()
        : make(
            requireNonNull(Vertx.currentContext()),
            COPIES_OF_A_TREE * MediaTypes.sizeOfJsonValue(content),
            ON_THE_BUS,
            () -> valueOf(content));
  }

  private <T extends @Nullable Object> Future<T> make(
      Context context, long bytes, long holdFor, Supplier<T> maker) {
    if (bytes <= SMALL) {
      return succeededFuture(maker).map(Supplier::get);
    }
    return account.admit(
        bytes,
        charge ->
            context.executeBlocking(maker::get, false).andThen(made -> holdOn(charge, holdFor)));
  }

  private void holdOn(Charge charge, long time) {
    if (time > 0) {
      charge.retain();
      loop.execute(() -> loop.schedule(time, charge::release));
    }
  }

  private static byte[] textOf(Map<String, Content> contents) {
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    text.writeBytes("{\"values\":{".getBytes(UTF_8));
    int empty = text.size();
    contents.forEach(
        (key, content) -> {
          text.writeBytes(
              ((text.size() == empty ? "" : ",") + Json.encode(key) + ":").getBytes(UTF_8));
          naming(key, content, () -> MediaTypes.writeJsonValue(content, text));
        });
    text.writeBytes("}}".getBytes(UTF_8));
    return text.toByteArray();
  }

  private static @Nullable Object valueOf(Content content) {
    return MediaTypes.toJsonValue(content, JsonValues.FOR_BUS);
  }

  private static long sum(Map<String, Content> contents, ToLongFunction<Content> size) {
    return contents.entrySet().stream()
        .mapToLong(entry -> entry.getKey().length() + size.applyAsLong(entry.getValue()))
        .sum();
  }

  private static void naming(String key, Content content, Runnable conversion) {
    try {
      conversion.run();
    } catch (IllegalArgumentException e) {
      throw new CorralException(
          ErrorCode.LOAD_FAILED,
          "the value of " + Text.quote(key) + " is not valid " + Text.escape(content.mediaType()),
          e);
    }
  }
}
