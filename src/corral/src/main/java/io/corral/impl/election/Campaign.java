package io.corral.impl.election;

import static io.vertx.core.Future.succeededFuture;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.corral.impl.time.Loop;
import io.corral.impl.value.CacheKey;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One node's way through the election for one key: it elects, then leads or follows. */
public final class Campaign {
  private static final long LONGEST_HOLD = SECONDS.toNanos(1);
  private static final long RENEWAL = SECONDS.toNanos(1);

  /** A follower that has been let down so often loads for itself. */
  private static final int MOST_ELECTIONS = 8;

  /** A petition, and when it was sent. */
  private record SentPetition(long arbiter, long at, Future<Reply> reply) {}

  /** Whom the arbiter has named, and when that was heard. */
  private record Reply(Leader leader, long at) {}

  private final Election election;
  private final Loop loop;
  private final long slot;
  private final long ticket;
  private final CacheKey key;
  private final Election.Candidate candidate;
  private final Promise<Election.Decision> decision = Promise.promise();

  /** The arbiters that may have this node in the slot. */
  private final Set<Long> arbiters = new LinkedHashSet<>();

  /** The reply to every fetch that is being held. */
  private @Nullable Promise<Verdict> held;

  private @Nullable SentPetition ahead;
  private Loop.Timer holdTimer = Loop.Timer.NONE;
  private Loop.Timer renewal = Loop.Timer.NONE;
  private long silentArbiter = Ballot.NOBODY;
  private int elections;
  private long followed = Ballot.NOBODY;
  private boolean saidWait;
  private boolean resigned;

  Campaign(Election election, Loop loop, CacheKey key, Election.Candidate candidate) {
    this.election = election;
    this.loop = loop;
    this.slot = key.slot();
    this.ticket = loop.random().nextLong() | 1;
    this.key = key;
    this.candidate = candidate;
  }

  /** Asks the arbiter already, so that its reply is at hand if this node comes to run. */
  public void askAhead() {
    ahead = ask(Ballot.NOBODY);
    arbiters.add(ahead.arbiter);
  }

  /** The key needs no load after all. */
  public void withdraw() {
    end(null);
  }

  /** The future never fails. */
  public Future<Election.Decision> run() {
    elect(Ballot.NOBODY);
    return decision.future();
  }

  /**
   * Holds a follower's fetch until there is a result. A node that is still electing holds it too:
   * the arbiter's grant may be on its way.
   */
  Future<Verdict> hold() {
    if (followed != Ballot.NOBODY || resigned) {
      return succeededFuture(new Verdict.NotLeading());
    }
    if (held == null) {
      held = Promise.promise();
      holdTimer =
          loop.schedule(
              LONGEST_HOLD,
              () -> {
                saidWait = true;
                answerFollowers(Verdict.Wait::new);
              });
    }
    return held.future();
  }

  long followed() {
    return followed;
  }

  /** Lets the followers elect another leader. A load that is running goes on for this node. */
  void resign() {
    resigned = true;
    stepDown(Verdict.NotLeading::new);
  }

  private void elect(long failedTicket) {
    followed = Ballot.NOBODY;
    if (resigned || ++elections > MOST_ELECTIONS) {
      leadUnasked();
      return;
    }
    // A place that was granted long ago may have lapsed.
    SentPetition asked =
        ahead != null && loop.now() - ahead.at < RENEWAL ? ahead : ask(failedTicket);
    ahead = null;
    long arbiter = asked.arbiter;
    asked.reply.onComplete(
        (reply, failure) -> {
          if (failure != null) {
            candidate.onArbiterSilent();
          }
          if (failure == null && reply.leader.node() != election.self()) {
            arbiters.remove(arbiter);
            follow(reply.leader, Ballot.NOBODY);
          } else if (failure == null) {
            arbiters.add(arbiter);
            lead(reply);
          } else if (silentArbiter == Ballot.NOBODY) {
            silentArbiter = arbiter;
            elect(failedTicket);
          } else {
            leadUnasked();
          }
        });
  }

  private SentPetition ask(long failedTicket) {
    long arbiter = election.arbiterOf(slot, silentArbiter);
    Future<Leader> named = election.courier().ask(arbiter, petition(failedTicket));
    return new SentPetition(
        arbiter, loop.now(), named.map(leader -> new Reply(leader, loop.now())));
  }

  /** Only one that was told to wait may have a kept verdict: another may just have refused it. */
  private void follow(Leader leader, long toldToWaitBy) {
    followed = leader.node();
    candidate.onFollowing();
    answerFollowers(Verdict.NotLeading::new);
    election
        .fetch(leader.node(), new Ballot.Fetch(key, toldToWaitBy))
        .onComplete(
            (verdict, failure) -> {
              if (verdict instanceof Verdict.Result result) {
                election.onEnded(key, this);
                decision.complete(new Election.Followed(result));
              } else if (verdict instanceof Verdict.Wait) {
                follow(leader, leader.ticket());
              } else {
                candidate.onLeaderLost(failure != null);
                elect(leader.ticket());
              }
            });
  }

  private Petition.Elect petition(long failedTicket) {
    return new Petition.Elect(slot, ticket, failedTicket, candidate.minReloadInterval());
  }

  private void leadUnasked() {
    lead(new Reply(new Leader(election.self(), ticket, 0, 0), loop.now()));
  }

  private void lead(Reply grant) {
    if (!resigned) {
      renewal = loop.schedule(RENEWAL, this::renew);
    }
    long cooldown = Math.max(0, grant.at + grant.leader.cooldown() - loop.now());
    // Timed from the reply: the arbiter read its clock earlier, so this is too late, never too
    // early.
    // An arbiter that stands in for a silent one knows nothing of that one's leaders.
    long vacantSince =
        silentArbiter == Ballot.NOBODY ? grant.at - grant.leader.vacantFor() : loop.now();
    decision.complete(new Election.Elected(cooldown, vacantSince, this::end));
  }

  private Future<Void> end(@Nullable Supplier<Verdict.Result> result) {
    Future<Void> forgotten = stepDown(result == null ? Verdict.NotLeading::new : result::get);
    election.onEnded(key, this);
    return forgotten;
  }

  private void renew() {
    // The roster may have changed: the key's new arbiter must learn of this load as well.
    arbiters.add(election.arbiterOf(slot, Ballot.NOBODY));
    arbiters.forEach(arbiter -> election.courier().ask(arbiter, petition(Ballot.NOBODY)));
    renewal = loop.schedule(RENEWAL, this::renew);
  }

  /** Succeeds once the verdict is no longer kept. */
  private Future<Void> stepDown(Supplier<Verdict> verdict) {
    renewal.cancel();
    Future<Void> forgotten = succeededFuture();
    if (saidWait) {
      Verdict kept = verdict.get();
      forgotten = election.linger(ticket, kept);
      answerFollowers(() -> kept);
    } else {
      answerFollowers(verdict);
    }
    arbiters.forEach(
        arbiter ->
            election
                .courier()
                .release(arbiter, new Petition.Release(slot, ticket, candidate.cooldown())));
    arbiters.clear();
    return forgotten;
  }

  private void answerFollowers(Supplier<Verdict> verdict) {
    Promise<Verdict> reply = held;
    if (reply != null) {
      held = null;
      holdTimer.cancel();
      reply.complete(verdict.get());
    }
  }
}
