package io.corral.impl.bus;

import static io.vertx.core.Future.succeededFuture;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.corral.CorralException;
import io.corral.ErrorCode;
import io.corral.impl.codec.JsonValues;
import io.corral.impl.codec.MediaTypes;
import io.corral.impl.config.Sizes;
import io.corral.impl.config.Text;
import io.corral.impl.config.Use;
import io.corral.impl.memory.Account;
import io.corral.impl.memory.Budget;
import io.corral.impl.memory.Charge;
import io.corral.impl.time.Loop;
import io.corral.impl.value.Content;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.json.Json;
import io.vertx.core.json.JsonObject;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** Makes the replies that hold a cache's values as JSON, within the memory budget. */
public final class ValuesJson {
  /** A smaller reply needs no room. */
  private static final long SMALL = 64 * Sizes.KB;

  /** A larger one takes so long that a worker makes it. */
  private static final long LARGE = 2 * Sizes.MB;

  /** The bus copies it. */
  private static final int COPIES_OF_A_TREE = 2;

  /** The bus does not say when a reply has gone out, so it is taken to send 50MB a second. */
  private static final long NANOS_A_BYTE_ON_THE_BUS = 20;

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
    long bytes = sum(contents, content -> content.length());
    return make(context, ChargedText.COPIES * bytes, 0, charge -> textOf(contents, charge));
  }

  /** The same as objects, for the bus. */
  public Future<JsonObject> tree(Map<String, Content> contents) {
    return make(
        requireNonNull(Vertx.currentContext()),
        COPIES_OF_A_TREE * sum(contents, MediaTypes::sizeOfJsonValue),
        NANOS_A_BYTE_ON_THE_BUS,
        charge -> {
          JsonObject values = new JsonObject();
          contents.forEach(
              (key, content) -> naming(key, content, () -> values.put(key, valueOf(content))));
          return JsonObject.of("values", values);
        });
  }

  /** One value, for the bus. */
  public Future<@Nullable Object> tree(@Nullable Content content) {
    return content == null
        ? succeededFuture()
        : make(
            requireNonNull(Vertx.currentContext()),
            COPIES_OF_A_TREE * MediaTypes.sizeOfJsonValue(content),
            NANOS_A_BYTE_ON_THE_BUS,
            charge -> valueOf(content));
  }

  private <T extends @Nullable Object> Future<T> make(
      Context context, long bytes, long nanosAByte, Function<Charge, T> maker) {
    if (bytes <= SMALL) {
      return account.open().during(charge -> succeededFuture(maker.apply(charge)));
    }
    return account.admit(
        bytes,
        charge ->
            (bytes > LARGE
                    ? context.executeBlocking(() -> maker.apply(charge), false)
                    : succeededFuture(maker.apply(charge)))
                .andThen(made -> holdOn(charge, nanosAByte * bytes)));
  }

  private void holdOn(Charge charge, long time) {
    if (time > 0) {
      charge.retain();
      loop.execute(() -> loop.realTime().schedule(time, charge::release));
    }
  }

  private static byte[] textOf(Map<String, Content> contents, Charge charge) {
    ChargedText text = new ChargedText(charge);
    text.write("{\"values\":{".getBytes(UTF_8));
    String comma = "";
    for (Map.Entry<String, Content> entry : contents.entrySet()) {
      Content content = entry.getValue();
      text.write((comma + Json.encode(entry.getKey()) + ":").getBytes(UTF_8));
      naming(entry.getKey(), content, () -> MediaTypes.writeJsonValue(content, text));
      comma = ",";
    }
    text.write("}}".getBytes(UTF_8));
    return text.whole();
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
