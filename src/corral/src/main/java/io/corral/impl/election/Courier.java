package io.corral.impl.election;

import static io.vertx.core.Future.succeededFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.corral.impl.coherence.Peers;
import io.corral.impl.time.Loop;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Takes petitions to their arbiters. Those of one turn of the loop share a message. */
final class Courier {
  private static final long ARBITER_TIMEOUT = MILLISECONDS.toNanos(500);
  private static final int MOST_A_MESSAGE = 1000;

  private record Bundle(List<Petition> petitions, List<Promise<Leader>> replies) {}

  private final Loop loop;
  private final long self;
  private final Arbiter own;
  private final Peers<Ballot, Verdict> peers;
  private final Map<Long, Bundle> open = new HashMap<>();

  Courier(Loop loop, long self, Arbiter own, Peers<Ballot, Verdict> peers) {
    this.loop = loop;
    this.self = self;
    this.own = own;
    this.peers = peers;
  }

  /** Fails if the arbiter is silent. */
  Future<Leader> ask(long arbiter, Petition.Elect petition) {
    if (arbiter == self) {
      return succeededFuture(own.elect(self, petition));
    }
    Promise<Leader> reply = Promise.promise();
    add(arbiter, petition).replies.add(reply);
    return reply.future();
  }

  void release(long arbiter, Petition.Release petition) {
    if (arbiter == self) {
      own.release(petition);
    } else {
      add(arbiter, petition);
    }
  }

  private Bundle add(long arbiter, Petition petition) {
    Bundle bundle = open.get(arbiter);
    if (bundle == null || bundle.petitions.size() >= MOST_A_MESSAGE) {
      bundle = begin(arbiter);
    }
    bundle.petitions.add(petition);
    return bundle;
  }

  private Bundle begin(long arbiter) {
    Bundle bundle = new Bundle(new ArrayList<>(), new ArrayList<>());
    open.put(arbiter, bundle);
    loop.execute(() -> send(arbiter, bundle));
    return bundle;
  }

  private void send(long arbiter, Bundle bundle) {
    // If a later bundle is the open one, its own task is yet to run, and will send it.
    open.remove(arbiter);
    Ballot ballot = new Ballot.Petitions(bundle.petitions);
    if (bundle.replies.isEmpty()) {
      peers.tell(arbiter, ballot);
      return;
    }
    loop.within(ARBITER_TIMEOUT, peers.ask(arbiter, ballot))
        .onComplete(
            (verdict, failure) -> {
              List<Leader> leaders =
                  verdict instanceof Verdict.Leaders named ? named.all() : List.of();
              for (int i = 0; i < bundle.replies.size(); i++) {
                if (i < leaders.size()) {
                  bundle.replies.get(i).complete(leaders.get(i));
                } else {
                  bundle.replies.get(i).fail("the arbiter named no leader");
                }
              }
            });
  }
}
