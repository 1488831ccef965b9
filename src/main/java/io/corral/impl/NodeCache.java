package io.corral.impl;

import static io.vertx.core.Future.succeededFuture;
import static java.util.Objects.requireNonNull;

import io.corral.CacheOptions;
import io.corral.Codec;
import io.corral.Entry;
import io.corral.Loader;
import io.corral.LoaderOptions;
import io.corral.impl.bus.BusService;
import io.corral.impl.cache.Answer;
import io.corral.impl.cache.Content;
import io.corral.impl.cache.Copy;
import io.corral.impl.cache.Origin;
import io.corral.impl.cache.Protocol;
import io.corral.impl.cache.ReadPath;
import io.corral.impl.codec.Codecs;
import io.corral.impl.coherence.Loop;
import io.corral.impl.origin.ContextOrigin;
import io.corral.impl.origin.DeclaredLoader;
import io.corral.impl.origin.JavaLoader;
import io.corral.impl.origin.Loaders;
import io.vertx.core.Future;
import io.vertx.core.internal.ContextInternal;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One cache of one node, shared by every declaration of it and by every door. */
public final class NodeCache {
  private final String name;
  private final CacheOptions options;
  private final Loop loop;
  private final ContextInternal doors;
  private final ReadPath reads;
  private final Decoding decoding;
  private final BusService service;
  private final Loaders loaders = new Loaders(this::listenIf);

  /** Null while only the event bus and HTTP read this cache. */
  private volatile @Nullable Codec<?> codec;

  private @Nullable LoaderOptions declared;

  private volatile boolean doorClosed;

  NodeCache(
      String name, CacheOptions options, Protocol protocol, ContextInternal doors, String address) {
    this.name = name;
    this.options = options;
    this.loop = protocol.loop();
    this.doors = doors;
    this.reads = new ReadPath(name, options, protocol);
    this.decoding = new Decoding(name, reads, doors.owner());
    this.service = BusService.ofCache(doors, address, this::getContent);
  }

  /** Reads a value as bytes, for the event bus and HTTP. */
  public Future<Entry<Content>> getContent(String key) {
    return decoding.read(
        key,
        reads.hit(key),
        loaders,
        answer -> {
          Codec<?> known = codec;
          if (known != null && !answer.copy().isReadable()) {
            Decoding.valueOf(answer.copy(), known);
          }
          return entry(answer, answer.copy().stored().content());
        });
  }

  String name() {
    return name;
  }

  CacheOptions options() {
    return options;
  }

  ReadPath reads() {
    return reads;
  }

  Decoding decoding() {
    return decoding;
  }

  Loaders loaders() {
    return loaders;
  }

  <V> Entry<V> entry(Answer answer, @Nullable V value) {
    Copy copy = answer.copy();
    long now = loop.now();
    Set<String> tags = Set.copyOf(copy.stored().tags());
    return new Entry<>(value, answer.source(), copy.age(now), copy.remainingTtl(now), false, tags);
  }

  /** A Java loader that runs on this context. */
  <V> Origin originOf(Loader<V> loader, Codec<V> codec, ContextInternal context) {
    return new ContextOrigin(
        context, loop, new JavaLoader<>(requireNonNull(loader, "loader"), codec));
  }

  /** Takes in one more declaration, which may bring the codec or the loader. */
  synchronized void adopt(CacheOptions more, @Nullable Codec<?> offered) {
    Conflicts.check(name, options, more);
    Codec<?> known = codec;
    if (known != null
        && offered != null
        && !Codecs.describe(known).equals(Codecs.describe(offered))) {
      throw Conflicts.differs(
          "caches." + name + ".codec", Codecs.describe(known), Codecs.describe(offered));
    }
    LoaderOptions loader = more.getLoader();
    if (declared != null && loader != null && !declared.equals(loader)) {
      throw Conflicts.differs("caches." + name + ".loader");
    }
    codec = known != null ? known : offered;
    if (declared == null && loader != null) {
      DeclaredLoader created = DeclaredLoader.create(doors, name, options, loader);
      declared = loader;

      loaders.put(loader, new ContextOrigin(doors, loop, key -> loadDeclared(created, key)));
    }
  }

  /** Completes once clients on the event bus can reach this cache, if it can be loaded here. */
  Future<Void> listening() {
    return loaders.isAvailable() ? service.open() : succeededFuture();
  }

  void closeDoor() {
    doorClosed = true;
    service.close();
  }

  private Future<Origin.Loaded> loadDeclared(DeclaredLoader loader, String key) {
    Codec<?> known = codec;
    return loader
        .load(key, known)
        .map(
            loaded ->
                known == null || loaded.content() == null
                    ? loaded
                    : new Origin.Loaded(
                        Codecs.adopt(known, loaded.content()),
                        loaded.tags(),
                        loaded.ttl(),
                        loaded.noStore()));
  }

  private void listenIf(boolean canLoad) {
    if (canLoad && !doorClosed) {
      service.open();
    } else {
      service.close();
    }
  }
}
