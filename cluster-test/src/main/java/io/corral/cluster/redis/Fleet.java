package io.corral.cluster.redis;

import io.corral.testing.Child;
import io.vertx.core.json.JsonObject;
import java.util.List;

/** The servers of one Redis. One key is watched: its primary is the one that can fail over. */
public sealed interface Fleet permits LoneServer, SentinelFleet, ShardedFleet {

  /** What a client is told: {@code type}, {@code endpoints} and the like. */
  JsonObject config();

  /** Every process, Sentinels included. */
  List<Member> members();

  /** The servers that may hold the watched key: its primary, and the replica if there is one. */
  List<Member> holders();

  /** Whether all agree on the primaries, and a failover could begin. */
  boolean isSettled();

  /** Those that stay with a primary that is cut off, too few to outvote the rest. */
  default List<Member> minorityWith(Member primary) {
    return List.of(primary);
  }

  /** The primary of the watched key. */
  default Member primary() {
    return holders().stream().filter(Member::isPrimary).findFirst().orElseThrow();
  }

  default Member replicaOf(Member primary) {
    return holders().stream().filter(holder -> holder != primary).findFirst().orElseThrow();
  }

  default List<Child> processes() {
    return members().stream().map(Member::process).toList();
  }
}
