package io.corral.impl.wiring;

import static io.vertx.core.Future.succeededFuture;
import static java.util.Objects.requireNonNull;

import io.corral.CacheOptions;
import io.corral.Codec;
import io.corral.CorralException;
import io.corral.DeadLetter;
import io.corral.DeadLetters;
import io.corral.ErrorCode;
import io.corral.Loader;
import io.corral.LoaderOptions;
import io.corral.Writer;
import io.corral.WriterOptions;
import io.corral.impl.bus.BusActions;
import io.corral.impl.codec.Codecs;
import io.corral.impl.codec.Decoder;
import io.corral.impl.codec.JsonValues;
import io.corral.impl.codec.MediaTypes;
import io.corral.impl.config.Limits;
import io.corral.impl.config.Text;
import io.corral.impl.load.Origin;
import io.corral.impl.origin.ContextOrigin;
import io.corral.impl.origin.ContextSink;
import io.corral.impl.origin.DeclaredWriter;
import io.corral.impl.origin.JavaUpdate;
import io.corral.impl.origin.JavaWriter;
import io.corral.impl.origin.Writers;
import io.corral.impl.request.Requests;
import io.corral.impl.value.Content;
import io.corral.impl.write.Change;
import io.corral.impl.write.Place;
import io.corral.impl.write.WritePath;
import io.corral.impl.write.WriteQueue;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.buffer.Buffer;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The writes of one cache of one node, from every door. Any thread may call it. */
final class CacheWrites implements BusActions.OfWrites, DeadLetters {
  private static final Logger LOG = System.getLogger(CacheWrites.class.getName());

  private final String name;
  private final CacheOptions options;
  private final NodeLoop loop;
  private final Context doors;
  private final Supplier<@Nullable Codec<?>> codec;
  private final Writers writers;
  private final WritePath path;
  private final Future<Void> checked;
  private volatile @Nullable LoaderOptions target;

  CacheWrites(
      NodeCache.Parts parts, WritePath path, Writers writers, Supplier<@Nullable Codec<?>> codec) {
    this.name = parts.name();
    this.options = parts.options();
    this.loop = parts.loop();
    this.doors = parts.doors().context();
    this.codec = codec;
    this.path = path;
    this.writers = writers;
    Promise<Void> check = Promise.promise();
    loop.execute(() -> path.check().onComplete(check));
    this.checked =
        check
            .future()
            .onFailure(
                refusal ->
                    LOG.log(
                        Level.ERROR,
                        "Cache " + name + " will refuse writes: " + Text.reason(refusal)));
  }

  @Override
  public Future<Void> putContent(String key, Content content) {
    return succeededFuture(content).map(this::adopt).compose(adopted -> write(key, adopted));
  }

  @Override
  public Future<Void> putJson(String key, Object value) {
    return succeededFuture(value)
        .map(json -> refusing(() -> MediaTypes.fromJsonValue(json, codec.get())))
        .compose(content -> putContent(key, content));
  }

  @Override
  public Future<Void> remove(String key) {
    return write(key, null);
  }

  <V> Future<Void> put(String key, V value, Codec<V> valueCodec) {
    return succeededFuture(value)
        .map(
            given ->
                refusing(
                    () ->
                        Codecs.encode(valueCodec, requireNonNull(given, "it is null; use remove"))))
        .compose(content -> write(key, content));
  }

  <V> Future<@Nullable V> update(String key, Loader<V> write, Decoder<V> decoder) {
    JavaUpdate<V> update = new JavaUpdate<>(write, decoder);
    Origin origin = new ContextOrigin(doors.owner().getOrCreateContext(), loop, false, update::run);
    return loop.call(() -> path.update(Requests.key(key), origin)).map(confirmed -> update.value());
  }

  @Override
  public Future<List<WriteQueue.Letter>> letters(@Nullable String after) {
    return loop.call(() -> path.letters().list(after == null ? Place.START : Place.parse(after)));
  }

  @Override
  public DeadLetters deadLetters() {
    return this;
  }

  @Override
  public Future<List<DeadLetter>> list() {
    return letters(null).map(CacheWrites::present);
  }

  @Override
  public Future<List<DeadLetter>> list(String after) {
    return letters(after).map(CacheWrites::present);
  }

  @Override
  public Future<Integer> retry(Collection<String> keys) {
    return withKeys(keys, path.letters()::retry);
  }

  @Override
  public Future<Integer> retryAll() {
    return loop.call(() -> path.letters().retry(null));
  }

  @Override
  public Future<Integer> discard(Collection<String> keys) {
    return withKeys(keys, path.letters()::discard);
  }

  @Override
  public Future<Integer> discardAll() {
    return loop.call(() -> path.letters().discard(null));
  }

  WritePath path() {
    return path;
  }

  Writers writers() {
    return writers;
  }

  /** Fails if Redis has said that it would not keep this cache's queue safe. */
  Future<Void> checked() {
    return checked;
  }

  /** Sets the owner's Java writer, which runs on this context. */
  <V> void register(Object owner, Writer<V> writer, Codec<V> valueCodec, Context context) {
    JavaWriter<V> code =
        new JavaWriter<>(requireNonNull(writer, "writer"), valueCodec, options.getVersion());
    writers.put(owner, new ContextSink(context, loop, code));
  }

  /**
   * Takes in the address or URL of one more declaration, or throws if an earlier one named another.
   */
  void adoptTarget(@Nullable WriterOptions more) {
    LoaderOptions named = more == null ? null : more.getTarget();
    if (target != null && named != null && !named.equals(target)) {
      throw Conflicts.differs("caches." + name + ".writer");
    }
    if (target == null && named != null) {
      target = named;
      writers.put(
          named, new ContextSink(doors, loop, DeclaredWriter.create(doors, name, options, named)));
    }
  }

  private Future<Void> write(String key, @Nullable Content content) {
    return loop.call(
        () -> {
          Requests.key(key);
          if (target instanceof LoaderOptions.Url url) {
            Requests.url(url.url(), key);
          }
          return path.put(key, content);
        });
  }

  /** Bytes from outside must be what their type says, or no reader could use them. */
  private Content adopt(Content sent) {
    Codec<?> known = codec.get();
    return refusing(
        () -> {
          if (known != null) {
            return Codecs.adopt(known, sent);
          }
          MediaTypes.toJsonValue(sent, JsonValues.FOR_TEXT);
          return sent;
        });
  }

  private Content refusing(Supplier<Content> encoder) {
    try {
      return encoder.get();
    } catch (RuntimeException e) {
      throw new CorralException(
          ErrorCode.BAD_REQUEST, "cache " + name + " cannot take the value: " + Text.reason(e), e);
    }
  }

  private Future<Integer> withKeys(
      Collection<String> keys, Function<List<String>, Future<Integer>> action) {
    return new ContextCallers(doors.owner())
        .bind(
            succeededFuture(keys)
                .map(given -> Requests.keys(given, Limits.KEYS_A_READ))
                .compose(list -> loop.call(() -> action.apply(list))));
  }

  private static List<DeadLetter> present(List<WriteQueue.Letter> letters) {
    return letters.stream()
        .map(
            letter -> {
              Change change = letter.change();
              Content content = change.content();
              return new DeadLetter(
                  change.id(),
                  change.key(),
                  content == null ? null : Buffer.buffer(content.bytes()),
                  letter.reason(),
                  Instant.ofEpochMilli(letter.place().millis()),
                  letter.place().toString());
            })
        .toList();
  }
}
