package io.corral.impl.wiring;

import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;

import io.corral.Codec;
import io.corral.CorralException;
import io.corral.ErrorCode;
import io.corral.Invalidation;
import io.corral.Loader;
import io.corral.impl.codec.Codecs;
import io.corral.impl.codec.Decoder;
import io.corral.impl.coherence.Position;
import io.corral.impl.coherence.Scopes;
import io.corral.impl.config.Text;
import io.corral.impl.load.Origin;
import io.corral.impl.load.Parent;
import io.corral.impl.origin.CallLocals;
import io.corral.impl.origin.CallersOrigin;
import io.corral.impl.origin.JavaLoader;
import io.corral.impl.origin.PerCallOrigin;
import io.corral.impl.read.Query;
import io.corral.impl.request.Requests;
import io.corral.impl.value.Answer;
import io.corral.impl.value.CacheKey;
import io.corral.impl.value.Content;
import io.corral.impl.value.Loaded;
import io.corral.impl.value.ValueType;
import io.corral.spi.CallerCache;
import io.corral.spi.LogPosition;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Collection;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The values of a cache that carry one type's label. Nearly always a key has values of one type, so
 * that is stored under the key itself. A caller who finds another type's value there tries the key
 * with its label after it, and what it stores there depends on the first key.
 */
final class LabelledCache<V> implements CallerCache<V> {
  /** More than one step is needed only if a user's key looks like such a key. */
  private static final int MOST_STEPS = 3;

  /** A node's position, as users hold it. */
  record Noted(Position position) implements LogPosition {}

  /** What a read has found: a value of this type, or else null. */
  private record Sighting<V>(@Nullable Present<V> own) {}

  /** One call of {@code get}, whose later steps are on other threads. */
  private record Asking<V>(
      CacheKey key,
      Loader<V> loader,
      @Nullable Position asOf,
      Context context,
      @Nullable Parent parent) {}

  private final Vertx vertx;
  private final NodeCache cache;
  private final String label;
  private final Decoder<V> decoder;
  private final Query plain;

  /** With a label of its own, so that its values are never taken for those of a user's key. */
  private final @Nullable LabelledCache<V> displaced;

  LabelledCache(Vertx vertx, NodeCache cache, String type, Codec<V> codec) {
    this(vertx, cache, HexFormat.of().toHexDigits(Scopes.ofTag(type)), codec, MOST_STEPS);
  }

  private LabelledCache(Vertx vertx, NodeCache cache, String label, Codec<V> codec, int steps) {
    this.vertx = vertx;
    this.cache = cache;
    this.label = label;
    this.decoder = new Decoder<>(codec, new ValueType(), cache.tiers().weights());
    this.plain = Query.of(cache.loaders());
    this.displaced =
        steps == 0 ? null : new LabelledCache<>(vertx, cache, label + "~", codec, steps - 1);
  }

  @Override
  public @Nullable Present<V> getLocal(String key) {
    Future<@Nullable V> hit = cache.reader().getDecoded(key, ofCaller(), decoder);
    return hit == null ? null : new Present<>(hit.result());
  }

  @Override
  public Future<@Nullable V> get(String key, @Nullable LogPosition asOf, Loader<V> loader) {
    Position position = asOf == null ? null : ((Noted) asOf).position;
    return get(
        key,
        new Asking<>(
            cache.tiers().keyOf(key), loader, position, vertx.getOrCreateContext(), parent()));
  }

  private Future<@Nullable V> get(String key, Asking<V> asking) {
    PerCallOrigin code =
        new PerCallOrigin(asking.context, cache.loop(), new JavaLoader<>(asking.loader, decoder));
    CacheKey home = asking.key.key().equals(key) ? null : asking.key;
    return cache
        .reader()
        .read(
            key,
            queryOf(new CallersOrigin(code, label, home, asking.asOf), asking.parent),
            this::present)
        .andThen(ended -> code.end())
        .compose(
            found -> {
              if (found.own != null) {
                return succeededFuture(found.own.value());
              }
              return displaced != null
                  ? displaced.get(after(key), asking)
                  : failedFuture(
                      new CorralException(
                          ErrorCode.LOAD_FAILED,
                          "values of other types have taken the key " + Text.quote(key)));
            });
  }

  @Override
  public Future<@Nullable Present<V>> getIfPresent(String key, Invalidation pending) {
    return getIfPresent(
        key, ofCaller(), Scopes.of(pending, pending.getKeys(), Scopes.UNKNOWN_TAGS));
  }

  private Future<@Nullable Present<V>> getIfPresent(String key, Query query, long[] ended) {
    Function<Answer, @Nullable Sighting<V>> unlessEnded =
        answer -> Arrays.stream(ended).anyMatch(answer.copy()::carries) ? null : present(answer);
    return cache
        .reader()
        .readIfPresent(key, query, unlessEnded)
        .compose(
            found ->
                found != null && found.own == null && displaced != null
                    ? displaced.getIfPresent(after(key), query, ended)
                    : succeededFuture(found == null ? null : found.own));
  }

  @Override
  public Object contentOf(V value) {
    Content content = Codecs.encode(decoder.codec(), value);
    return List.of(ByteBuffer.wrap(content.bytes()), ByteBuffer.wrap(content.encoding().detail()));
  }

  @Override
  public Future<Void> put(
      String key, @Nullable V value, Collection<String> tags, LogPosition asOf) {
    Loaded written =
        new Loaded(
            value == null ? null : decoder.encode(value),
            tags.stream().map(Requests::tag).distinct().toList(),
            null,
            /* noStore= */ false,
            null);
    Origin done = CallersOrigin.of(written, label, ((Noted) asOf).position);
    return cache.writes().update(key, written.size(), done);
  }

  private Sighting<V> present(Answer answer) {
    return new Sighting<>(
        answer.copy().hasOriginEtag(label) ? new Present<>(decoder.valueOf(answer.copy())) : null);
  }

  private String after(String key) {
    return key + "~" + label;
  }

  private Query ofCaller() {
    Parent parent = parent();
    return parent == null ? plain : plain.from(parent);
  }

  private @Nullable Parent parent() {
    return CallLocals.parentOn(cache.loop());
  }

  private static Query queryOf(Origin origin, @Nullable Parent parent) {
    return parent == null ? Query.of(origin) : Query.of(origin).from(parent);
  }
}
