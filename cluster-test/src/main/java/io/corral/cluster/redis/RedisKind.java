package io.corral.cluster.redis;

import io.corral.cluster.net.ProxyNetwork;
import io.corral.testing.Processes;
import io.corral.testing.Wait;

/** The ways to run Redis. */
public enum RedisKind {
  STANDALONE,
  SENTINEL,
  CLUSTER;

  /** Returns a settled fleet. */
  public Fleet start(Processes processes, ProxyNetwork network, String watchedKey) {
    Fleet fleet =
        switch (this) {
          case STANDALONE -> new LoneServer(processes, network);
          case SENTINEL -> new SentinelFleet(processes, network);
          case CLUSTER -> new ShardedFleet(processes, network, watchedKey);
        };
    Wait.until("Redis has settled", fleet::isSettled);
    return fleet;
  }
}
