package io.corral.impl.election;

import static io.vertx.core.Future.succeededFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.corral.impl.coherence.Peers;
import io.corral.impl.coherence.Roster;
import io.corral.impl.coherence.Scopes;
import io.corral.impl.memory.Budget;
import io.corral.impl.time.Loop;
import io.corral.impl.value.CacheKey;
import io.vertx.core.Future;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Rule 6: chooses one node to load a key, and carries its result to the others. */
public final class Election implements Peers.Receiver<Ballot, Verdict> {
  private static final long LEADER_TIMEOUT = MILLISECONDS.toNanos(2000);
  private static final long LINGER = MILLISECONDS.toNanos(500);

  /** A flight's part in an election. */
  public interface Candidate {
    /** It follows another node, for now. */
    void onFollowing();

    void onArbiterSilent();

    /** The leader that it followed has not given a result: it is silent, or no longer leads. */
    void onLeaderLost(boolean silent);

    /** The least time between two loads of the key. */
    long minReloadInterval();

    /** How much of that is left since this node's last load. */
    long cooldown();
  }

  /** How an election ends for one node. */
  public sealed interface Decision {}

  /** Another node has led, and has sent this. */
  public record Followed(Verdict.Result result) implements Decision {}

  /**
   * This node leads. It may load once {@code cooldown} has passed.
   *
   * @param vacantSince no other leader has had the key since that time
   * @param end takes the result for the followers, or null to have them elect another leader. Its
   *     future succeeds once the result is no longer kept for them.
   */
  public record Elected(
      long cooldown,
      long vacantSince,
      Function<@Nullable Supplier<Verdict.Result>, Future<Void>> end)
      implements Decision {}

  private final Loop loop;
  private final Roster roster;
  private final Peers<Ballot, Verdict> peers;
  private final Arbiter arbiter;
  private final Courier courier;
  private final Cooldowns cooldowns;
  private final Map<CacheKey, Campaign> campaigns = new LinkedHashMap<>();

  /** By ticket, the verdicts of slow loads that have just ended. */
  private final Map<Long, Verdict> lingering = new HashMap<>();

  public Election(Loop loop, Roster roster, Peers<Ballot, Verdict> peers, Budget budget) {
    this.loop = loop;
    this.roster = roster;
    this.peers = peers;
    this.arbiter = new Arbiter(loop, budget.forATable());
    this.cooldowns = new Cooldowns(loop, budget.forATable());
    this.courier = new Courier(loop, roster.self(), arbiter, peers);
  }

  /** One candidate a key at a time. It must run or withdraw. */
  public Campaign enter(CacheKey key, Candidate candidate) {
    Campaign campaign = new Campaign(this, loop, key, candidate);
    campaigns.put(key, campaign);
    return campaign;
  }

  /** Those of this node's own loads, in all of its caches. */
  public Cooldowns cooldowns() {
    return cooldowns;
  }

  /** Hands every load that this node leads over to its followers. */
  public void resign() {
    List.copyOf(campaigns.values()).forEach(Campaign::resign);
  }

  /** How many elections this node takes part in, as a candidate or as the arbiter. */
  public int size() {
    return campaigns.size() + lingering.size() + arbiter.size();
  }

  @Override
  public Future<Verdict> receive(long sender, Ballot ballot) {
    if (ballot instanceof Ballot.Petitions petitions) {
      return succeededFuture(arbiter.hear(sender, petitions.all()));
    }
    if (ballot instanceof Ballot.Fetch fetch) {
      Verdict late = lingering.get(fetch.ticket());
      if (late != null) {
        return succeededFuture(late);
      }
      Campaign campaign = campaigns.get(fetch.key());
      if (campaign != null) {
        return campaign.hold();
      }
    }
    return succeededFuture(new Verdict.NotLeading());
  }

  /** The node that this one is following for the key, or {@link Ballot#NOBODY}. */
  public long followed(CacheKey key) {
    Campaign campaign = campaigns.get(key);
    return campaign == null ? Ballot.NOBODY : campaign.followed();
  }

  /** Keeps a verdict for followers that were told to wait, and whose next fetch is on its way. */
  Future<Void> linger(long ticket, Verdict verdict) {
    lingering.put(ticket, verdict);
    return loop.after(LINGER).andThen(over -> lingering.remove(ticket));
  }

  void onEnded(CacheKey key, Campaign campaign) {
    campaigns.remove(key, campaign);
  }

  long self() {
    return roster.self();
  }

  /** The node that ranks highest for the slot by rendezvous hashing, bar one that is silent. */
  long arbiterOf(long slot, long silent) {
    long best = self();
    for (long node : roster.others()) {
      if (node != silent && Scopes.mix(slot ^ node) > Scopes.mix(slot ^ best)) {
        best = node;
      }
    }
    return best;
  }

  Courier courier() {
    return courier;
  }

  Future<Verdict> fetch(long leader, Ballot.Fetch ballot) {
    return loop.within(LEADER_TIMEOUT, peers.ask(leader, ballot));
  }
}
