package io.corral.cluster.bench.expiry;

import static java.util.Objects.requireNonNull;

import io.corral.cluster.bench.harness.JvmAddresses;
import io.corral.cluster.bench.harness.TrioNode;
import io.corral.cluster.programs.Commands.Command;
import io.vertx.core.Future;
import io.vertx.core.MultiMap;
import io.vertx.core.Vertx;
import java.util.EnumMap;
import java.util.Map;

/** A node of {@link Expiry}: an application with a lane for each contender. */
public final class ExpiryNode {
  private final Map<Strategy, StrategyRun> lanes = new EnumMap<>(Strategy.class);
  private final JvmAddresses place;
  private final Vertx vertx;

  private ExpiryNode(JvmAddresses place, Vertx vertx) {
    this.place = place;
    this.vertx = vertx;
  }

  public static void main(String[] arguments) {
    TrioNode.run(arguments, (place, vertx, corral) -> new ExpiryNode(place, vertx).commands());
  }

  private Map<String, Command> commands() {
    return Map.of(
        "/prepare", this::prepare,
        "/fill", parameters -> vertx.deployVerticle(lane(parameters)),
        "/begin", parameters -> lane(parameters).begin(Long.parseLong(parameters.get("at"))),
        "/result", parameters -> lane(parameters).result());
  }

  private Future<?> prepare(MultiMap parameters) {
    Strategy contender = Strategy.valueOf(parameters.get("contender"));
    int rate = Integer.parseInt(parameters.get("rate"));
    int seconds = Integer.parseInt(parameters.get("seconds"));
    return vertx
        .executeBlocking(() -> new StrategyRun(place, contender, rate, seconds))
        .onSuccess(lane -> lanes.put(contender, lane))
        .mapEmpty();
  }

  private StrategyRun lane(MultiMap parameters) {
    Strategy contender = Strategy.valueOf(parameters.get("contender"));
    return requireNonNull(lanes.get(contender), "the lane is not prepared");
  }
}
