package io.corral.impl.wiring;

import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;
import static java.util.Objects.requireNonNull;

import io.corral.CacheOptions;
import io.corral.Codec;
import io.corral.CorralException;
import io.corral.DeadLetter;
import io.corral.DeadLetters;
import io.corral.ErrorCode;
import io.corral.Invalidation;
import io.corral.Loader;
import io.corral.LoaderOptions;
import io.corral.Writer;
import io.corral.WriterOptions;
import io.corral.impl.bus.Announcements;
import io.corral.impl.codec.Codecs;
import io.corral.impl.codec.Decoder;
import io.corral.impl.codec.MediaTypes;
import io.corral.impl.config.Limits;
import io.corral.impl.config.Text;
import io.corral.impl.config.Use;
import io.corral.impl.event.CacheEvent;
import io.corral.impl.event.CacheListener;
import io.corral.impl.event.TraceSpan;
import io.corral.impl.load.Origin;
import io.corral.impl.memory.Account;
import io.corral.impl.memory.Charge;
import io.corral.impl.origin.BlockingWrites;
import io.corral.impl.origin.ContextOrigin;
import io.corral.impl.origin.ContextSink;
import io.corral.impl.origin.DeclaredWriter;
import io.corral.impl.origin.JavaUpdate;
import io.corral.impl.origin.JavaWriter;
import io.corral.impl.origin.Writers;
import io.corral.impl.request.Requests;
import io.corral.impl.value.Content;
import io.corral.impl.value.Loaded;
import io.corral.impl.value.Weights;
import io.corral.impl.write.Change;
import io.corral.impl.write.Place;
import io.corral.impl.write.WritePath;
import io.corral.impl.write.WriteQueue;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.buffer.Buffer;
import java.io.OutputStream;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The writes of one cache of one node, from every door. Any thread may call it. */
final class CacheWrites implements DeadLetters {
  private static final Logger LOG = System.getLogger(CacheWrites.class.getName());

  private final String name;
  private final CacheOptions options;
  private final NodeLoop loop;
  private final Context doors;
  private final ContextCallers callers;
  private final Supplier<@Nullable Codec<?>> codec;
  private final Writers writers;
  private final DeclaredKeys declaredKeys;
  private final WritePath path;
  private final Future<Void> checked;
  private final CacheListener listener;
  private final Announcements announcements;
  private final BlockingWrites blocking;
  private final Account account;
  private final Account reports;
  private volatile @Nullable LoaderOptions target;

  /** Of the last value that had to be encoded, which stands for the next until that has been. */
  private volatile long lastSize;

  CacheWrites(
      NodeCache.Parts parts,
      WritePath path,
      Writers writers,
      Supplier<@Nullable Codec<?>> codec,
      CacheListener listener) {
    this.name = parts.name();
    this.declaredKeys = parts.keys();
    this.options = parts.options();
    this.loop = parts.loop();
    this.doors = parts.doors().context();
    this.callers = new ContextCallers(doors.owner());
    this.codec = codec;
    this.listener = listener;
    this.announcements = parts.engine().announcements();
    this.blocking = new BlockingWrites(loop, name, options);
    this.account = parts.engine().budget().account(Use.WRITES, name);
    this.reports = parts.engine().budget().urgentAccount(Use.REPORTS, name);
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

  Future<Void> putContent(String key, Content content) {
    return write(key, content.length(), () -> adopt(content));
  }

  Future<Void> putJson(String key, Object value) {
    return write(
        key,
        guessSize(),
        () -> adopt(refusing(() -> MediaTypes.fromJsonValue(value, codec.get()))));
  }

  Future<Void> remove(String key) {
    return write(key, 0, () -> null);
  }

  <V> Future<Void> put(String key, V value, Codec<V> valueCodec) {
    return write(
        key,
        guessSize(),
        () ->
            refusing(
                () -> Codecs.encode(valueCodec, requireNonNull(value, "it is null; use remove"))));
  }

  <V> Future<@Nullable V> update(String key, Loader<V> write, Decoder<V> decoder) {
    JavaUpdate<V> update = new JavaUpdate<>(write, decoder);
    Origin origin =
        new ContextOrigin(doors.owner().getOrCreateContext(), loop, false, blocking, update::run);
    return update(key, 0, origin).map(confirmed -> update.value());
  }

  /** With the size of the value, if that has been encoded already. */
  Future<Void> update(String key, long size, Origin write) {
    return admit(
        key, size, charge -> submit("update", key, span -> path.update(key, write, charge, span)));
  }

  Future<List<WriteQueue.Letter>> letters(@Nullable String after) {
    long page = WriteQueue.BYTES_A_CALL + options.getMaxValueSize();
    return report(
        page, () -> path.letters().list(after == null ? Place.START : Place.parse(after)));
  }

  DeadLetters deadLetters() {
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
    return report(0, () -> path.letters().retry(null));
  }

  @Override
  public Future<Integer> discard(Collection<String> keys) {
    return withKeys(keys, path.letters()::discard);
  }

  @Override
  public Future<Integer> discardAll() {
    return report(0, () -> path.letters().discard(null));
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
    writers.put(owner, new ContextSink(context, loop, blocking, code));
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
          named,
          new ContextSink(
              doors, loop, blocking, DeclaredWriter.create(doors, name, options, named)));
    }
  }

  /** Encodes the value only once there is room for one of about its size. */
  private Future<Void> write(String key, long size, Supplier<@Nullable Content> encoder) {
    return admit(
        key,
        size,
        charge -> {
          if (target instanceof LoaderOptions.Url url) {
            Requests.url(url.url(), key);
          }
          Content content = encoder.get();
          long actual = Loaded.of(content).size();
          lastSize = content == null ? lastSize : actual;
          return charge.tryResize(costOf(key, actual))
              ? submit(
                  content == null ? "remove" : "put",
                  key,
                  span -> path.put(key, content, charge, span))
              : refuse(costOf(key, actual));
        });
  }

  private Future<Void> submit(
      String operation, String key, Function<TraceSpan, Future<Void>> write) {
    TraceSpan span = listener.onCall(operation, List.of(key));
    return loop.call(this, () -> write.apply(span).andThen(ended -> announce(key, ended.cause())))
        .andThen(ended -> span.end(ended.cause()));
  }

  /** Any write that was not turned away has invalidated its key. */
  private void announce(String key, @Nullable Throwable failure) {
    if (CacheEvent.writeOf(failure) != CacheEvent.WRITE_REFUSED) {
      announcements.announce(() -> new Invalidation().key(name, key).toJson().encode());
    }
  }

  /** An idle cache refuses no write on a guess. */
  private long guessSize() {
    return account.held() == 0 ? 0 : Math.min(lastSize, account.most() / 4);
  }

  private Future<Void> admit(String key, long size, Function<Charge, Future<Void>> write) {
    Future<String> valid =
        succeededFuture(key)
            .map(Requests::key)
            .compose(text -> declaredKeys.ifKeys(name, List.of(text), () -> succeededFuture(text)));
    if (valid.failed()) {
      return valid.mapEmpty();
    }
    Charge charge = account.tryCharge(costOf(key, size));
    return charge == null ? refuse(costOf(key, size)) : charge.during(write);
  }

  private static long costOf(String key, long size) {
    return Change.costOf(key.length() + size);
  }

  private Future<Void> refuse(long cost) {
    listener.on(CacheEvent.WRITE_REFUSED);
    return failedFuture(account.refuse(cost));
  }

  private <T> Future<T> report(long bytes, Supplier<Future<T>> task) {
    long cost = Math.min(Change.costOf(bytes), reports.most() / 4);
    return callers.bind(reports.admit(cost, charge -> loop.call(this, task)));
  }

  /** Bytes from outside must be what their type says, or no reader could use them. */
  private Content adopt(Content sent) {
    Codec<?> known = codec.get();
    return refusing(
        () -> {
          if (known != null) {
            return Codecs.adopt(known, sent);
          }
          MediaTypes.writeJsonValue(sent, OutputStream.nullOutputStream());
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
    Future<List<String>> valid =
        succeededFuture(keys).map(given -> Requests.keys(given, Limits.KEYS_A_READ));
    if (valid.failed()) {
      return callers.bind(valid.mapEmpty());
    }
    List<String> list = valid.result();
    return report(list.stream().mapToLong(Weights::ofText).sum(), () -> action.apply(list));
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
