package io.corral.impl.tier;

import static io.vertx.core.Future.succeededFuture;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.corral.impl.coherence.Coherence;
import io.corral.impl.coherence.Peers;
import io.corral.impl.time.Loop;
import io.corral.impl.value.CacheKey;
import io.corral.impl.value.Copy;
import io.corral.impl.value.EntryFormat;
import io.corral.impl.value.Stored;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Rule 29: the other nodes' local tiers, which stand in for what Redis has lost or cannot give. */
public final class PeerTier implements Peers.Receiver<PeerTier.Wanted, PeerTier.Offer> {
  private static final long TIMEOUT = SECONDS.toNanos(1);

  /** However briskly the peers answer those ahead in the queue. */
  private static final long LONGEST_SEARCH = SECONDS.toNanos(10);

  /** Every holder sends a value up to this size. A larger one is then fetched from one of them. */
  private static final int SMALL = 4 << 10;

  /** The bus also carries the vouches that the leases then depend on. */
  private static final int MOST_BYTES_UNDER_WAY = 2 << 20;

  /** Asks a node for its copy, on behalf of one that is in {@code epoch}. */
  public record Wanted(CacheKey key, long epoch, int mostBytes) {}

  /**
   * The size of the copy's value, or 0 if there is no copy, and its entry unless it is too large.
   */
  public record Offer(int size, byte[] entry) {}

  private record PeerQuestion(Search search, long peer, int mostBytes) {}

  private final Loop loop;
  private final Coherence coherence;
  private final Peers<Wanted, Offer> peers;
  private final Map<String, Tiers> caches = new HashMap<>();
  private final Deque<PeerQuestion> queue = new ArrayDeque<>();

  /** Peers that have not answered in time. Nobody waits for them until they answer again. */
  private final Set<Long> silent = new HashSet<>();

  private final Set<Long> probed = new HashSet<>();
  private long bytesUnderWay;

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
    List<Long> others = coherence.roster().othersAndExpected();
    if (others.isEmpty()) {
      return succeededFuture();
    }
    silent.retainAll(others);
    Search search = new Search(key, accept, others.size());
    others.forEach(peer -> queue.add(new PeerQuestion(search, peer, SMALL)));
    sendNext();
    return loop.within(LONGEST_SEARCH, search.found.future())
        .onFailure(late -> search.found.tryComplete())
        .otherwiseEmpty();
  }

  private void sendNext() {
    while (bytesUnderWay < MOST_BYTES_UNDER_WAY && !queue.isEmpty()) {
      PeerQuestion question = queue.remove();
      if (silent.contains(question.peer)) {
        probe(question);
        question.search.hear(question, null);
      } else if (!question.search.found.future().isComplete()) {
        send(question);
      }
    }
  }

  private void send(PeerQuestion question) {
    bytesUnderWay += question.mostBytes;
    loop.within(TIMEOUT, ask(question, question.mostBytes))
        .onComplete(
            (offer, failure) -> {
              bytesUnderWay -= question.mostBytes;
              if (failure instanceof TimeoutException) {
                silent.add(question.peer);
              }
              question.search.hear(question, offer);
              loop.execute(this::sendNext);
            });
  }

  private void probe(PeerQuestion question) {
    if (probed.add(question.peer)) {
      ask(question, 0).onComplete(ended -> probed.remove(question.peer));
    }
  }

  private Future<Offer> ask(PeerQuestion question, int mostBytes) {
    long epoch = coherence.view().stamp().epoch();
    return peers
        .ask(question.peer, new Wanted(question.search.key, epoch, mostBytes))
        .onSuccess(offer -> silent.remove(question.peer));
  }

  @Override
  public Future<Offer> receive(long sender, Wanted wanted) {
    Tiers tiers = caches.get(wanted.key.cache());
    Stored stored = tiers == null ? null : tiers.offer(wanted.key, wanted.epoch);
    int size = stored == null ? 0 : Math.max(1, stored.size());
    return succeededFuture(
        new Offer(
            size,
            stored == null || size > wanted.mostBytes ? new byte[0] : EntryFormat.write(stored)));
  }

  private final class Search {
    final CacheKey key;
    final Function<Stored, @Nullable Copy> accept;
    final Promise<@Nullable Copy> found = Promise.promise();
    int unanswered;
    boolean fetching;

    Search(CacheKey key, Function<Stored, @Nullable Copy> accept, int questions) {
      this.key = key;
      this.accept = accept;
      this.unanswered = questions;
    }

    void hear(PeerQuestion question, @Nullable Offer offer) {
      if (offer != null && offer.size > question.mostBytes && !fetching) {
        fetching = true;
        queue.addFirst(new PeerQuestion(this, question.peer, offer.size));
        return;
      }
      Stored stored = offer == null ? null : EntryFormat.read(ByteBuffer.wrap(offer.entry));
      Copy copy = stored == null ? null : accept.apply(stored);
      if (--unanswered == 0 || copy != null) {
        found.tryComplete(copy);
      }
    }
  }
}
