package io.corral.impl.tier;

import static io.vertx.core.Future.succeededFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.corral.impl.coherence.Coherence;
import io.corral.impl.coherence.Loop;
import io.corral.impl.coherence.Peers;
import io.corral.impl.value.CacheKey;
import io.corral.impl.value.Copy;
import io.corral.impl.value.EntryFormat;
import io.corral.impl.value.Stored;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Rule 29: the other nodes' local tiers, which stand in for what Redis has lost or cannot give. */
public final class PeerTier implements Peers.Receiver<PeerTier.Wanted, PeerTier.Offer> {
  private static final long TIMEOUT = MILLISECONDS.toNanos(500);

  /** The bus also carries the vouches that the leases then depend on. */
  private static final int MOST_UNDER_WAY = 256;

  /** Asks a node for its copy, on behalf of one that is in {@code epoch}. */
  public record Wanted(CacheKey key, long epoch) {}

  /** The copy as an entry, or no bytes if there is none. */
  public record Offer(byte[] entry) {}

  private final Loop loop;
  private final Coherence coherence;
  private final Peers<Wanted, Offer> peers;
  private final Map<String, Tiers> caches = new HashMap<>();
  private final Deque<Search> queue = new ArrayDeque<>();
  private int underWay;

  public PeerTier(Loop loop, Coherence coherence, Peers<Wanted, Offer> peers) {
    this.loop = loop;
    this.coherence = coherence;
    this.peers = peers;
  }

  void add(String cache, Tiers tiers) {
    caches.put(cache, tiers);
  }

  void remove(String cache, Tiers tiers) {
    caches.remove(cache, tiers);
  }

  /**
   * Returns the first copy that {@code accept} makes of a peer's entry, or null. It never fails.
   */
  Future<@Nullable Copy> find(CacheKey key, Function<Stored, @Nullable Copy> accept) {
    if (coherence.roster().others().isEmpty()) {
      return succeededFuture();
    }
    Search search = new Search(key, accept, Promise.promise());
    queue.add(search);
    sendNext();
    return loop.within(TIMEOUT, search.found.future())
        .onFailure(late -> search.found.tryComplete())
        .otherwiseEmpty();
  }

  private void sendNext() {
    while (underWay < MOST_UNDER_WAY && !queue.isEmpty()) {
      Search search = queue.remove();
      if (!search.found.future().isComplete()) {
        underWay++;
        loop.within(TIMEOUT, askAll(search))
            .onComplete(
                ended -> {
                  underWay--;
                  search.found.tryComplete();
                  loop.execute(this::sendNext);
                });
      }
    }
  }

  private Future<?> askAll(Search search) {
    Wanted wanted = new Wanted(search.key, coherence.view().stamp().epoch());
    List<Future<Offer>> replies = new ArrayList<>();
    for (long peer : coherence.roster().others()) {
      replies.add(peers.ask(peer, wanted).andThen((held, failure) -> search.hear(held)));
    }
    return Future.join(replies);
  }

  @Override
  public Future<Offer> receive(long sender, Wanted wanted) {
    Tiers tiers = caches.get(wanted.key.cache());
    Stored stored = tiers == null ? null : tiers.offer(wanted.key, wanted.epoch);
    return succeededFuture(new Offer(stored == null ? new byte[0] : EntryFormat.write(stored)));
  }

  private record Search(
      CacheKey key, Function<Stored, @Nullable Copy> accept, Promise<@Nullable Copy> found) {
    void hear(@Nullable Offer held) {
      if (held != null && !found.future().isComplete()) {
        Stored stored = EntryFormat.read(ByteBuffer.wrap(held.entry));
        Copy copy = stored == null ? null : accept.apply(stored);
        if (copy != null) {
          found.complete(copy);
        }
      }
    }
  }
}
