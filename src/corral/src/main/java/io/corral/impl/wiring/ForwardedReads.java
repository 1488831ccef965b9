package io.corral.impl.wiring;

import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;

import io.corral.CorralException;
import io.corral.ErrorCode;
import io.corral.impl.bus.Errand;
import io.corral.impl.bus.Forwarder;
import io.corral.impl.bus.Parcel;
import io.corral.impl.config.Limits;
import io.corral.impl.http.Downloads;
import io.corral.impl.http.Responder;
import io.corral.impl.request.Requests;
import io.corral.spi.RawReads;
import io.corral.spi.Reservation;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerRequest;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Reads a cache on this node if it can load it or holds the keys, and otherwise on another.
 *
 * @param here null if this node does not declare the cache
 * @param callerBytes what the caller holds while it waits
 */
record ForwardedReads(
    Forwarding forwarding, String name, @Nullable NodeCache here, long callerBytes)
    implements RawReads {

  @Override
  public Future<Void> respond(HttpServerRequest request, String key, Supplier<Buffer> ifAbsent) {
    return read(
        own -> own.respond(request, key, ifAbsent),
        () -> errand(Errand.Verb.GET, List.of(Requests.key(key))),
        parcel ->
            Responder.sendForwarded(
                downloads(), request, parcel, () -> UntypedCache.problem(ifAbsent)));
  }

  @Override
  public Future<byte[]> getAll(Collection<String> keys) {
    return read(
        own -> own.getAll(keys),
        () -> errand(Errand.Verb.GET_ALL, Requests.keys(keys, Limits.KEYS_A_READ)),
        parcel -> succeededFuture(parcel.body()));
  }

  @Override
  public Future<Void> warm(Collection<String> keys) {
    if (here != null && here.canLoad()) {
      return here.warm(keys);
    }
    // The later parts wait in memory while the first are sent.
    Reservation room = reserve();
    return succeededFuture(keys)
        .map(given -> Requests.keys(given, Limits.KEYS_A_WARMING))
        .compose(
            valid -> {
              room.resize(errand(Errand.Verb.WARM, valid).bytes());
              return warmInParts(valid);
            })
        .andThen(ended -> room.close());
  }

  @Override
  public Future<Void> send(HttpServerRequest request, String mediaType, byte[] body) {
    return downloads().send(request, mediaType, body, () -> {});
  }

  @Override
  public Reservation reserve() {
    return here == null ? forwarding.reserve() : here.reserve();
  }

  /**
   * The keys of a whole warming are too many for one message. Failed loads concern only their own
   * keys, so the later parts are still sent.
   */
  private Future<Void> warmInParts(List<String> keys) {
    List<String> part = keys.subList(0, Math.min(keys.size(), Limits.KEYS_A_READ));
    List<String> rest = keys.subList(part.size(), keys.size());
    Future<Void> warmed =
        read(
            own -> own.warm(part),
            () -> errand(Errand.Verb.WARM, part),
            parcel -> succeededFuture());
    if (rest.isEmpty()) {
      return warmed;
    }
    return warmed.compose(
        done -> warmInParts(rest),
        failure ->
            has(failure, ErrorCode.LOAD_FAILED) || has(failure, ErrorCode.LOAD_TIMEOUT)
                ? warmInParts(rest).compose(later -> warmed, later -> warmed)
                : warmed);
  }

  private <T extends @Nullable Object> Future<T> read(
      Function<RawReads, Future<T>> own,
      Supplier<Errand> asked,
      Function<Parcel, Future<T>> present) {
    NodeCache cache = here;
    if (cache == null) {
      return succeededFuture(asked).compose(errand -> forward(errand.get(), present, this::refuse));
    }
    RawReads local = new UntypedCache(cache);
    // The loader may be withdrawn, or a value invalidated, between the look and the read.
    Supplier<Future<T>> hereFirst =
        () ->
            own.apply(local)
                .recover(
                    failure ->
                        has(failure, ErrorCode.LOAD_FAILED) && !cache.loaders().isAvailable()
                            ? forward(asked.get(), present, nobody -> failedFuture(failure))
                            : failedFuture(failure));
    if (cache.canLoad()) {
      return hereFirst.get();
    }
    return succeededFuture(asked)
        .map(Supplier::get)
        .compose(
            errand ->
                forwarding
                    .isHeld(cache, errand, callerBytes)
                    .compose(
                        held ->
                            held
                                ? hereFirst.get()
                                // With no loader anywhere, a stale window may still answer.
                                : forward(errand, present, nobody -> own.apply(local))));
  }

  private <T extends @Nullable Object> Future<T> forward(
      Errand errand,
      Function<Parcel, Future<T>> present,
      Function<Forwarder.Unserved, Future<T>> otherwise) {
    return forwarding
        .forward(errand, callerBytes)
        .compose(
            present,
            failure ->
                failure instanceof Forwarder.Unserved nobody
                    ? otherwise.apply(nobody)
                    : failedFuture(failure));
  }

  private <T extends @Nullable Object> Future<T> refuse(Forwarder.Unserved nobody) {
    return failedFuture(
        nobody.fellSilent()
            ? new CorralException(
                ErrorCode.LOAD_TIMEOUT,
                "the nodes that can load cache " + name + " have stopped answering")
            : forwarding.unknown(name));
  }

  private Errand errand(Errand.Verb verb, List<String> keys) {
    int version = here == null ? Errand.ANY_VERSION : here.options().getVersion();
    return new Errand(verb, name, version, keys);
  }

  private Downloads downloads() {
    return here == null ? forwarding.downloads() : here.responder().downloads();
  }

  private static boolean has(Throwable failure, ErrorCode code) {
    return failure instanceof CorralException coded && coded.code() == code;
  }
}
