package io.corral.cluster.stampede;

import static java.util.Objects.requireNonNull;

import io.corral.cluster.bench.Seat;
import io.vertx.core.Future;
import io.vertx.core.MultiMap;
import io.vertx.core.Vertx;
import java.util.EnumMap;
import java.util.Map;

/** A node of {@link Stampede}: an application with a lane for each contender. */
public final class StampedeNode implements Seat.Commands {
  private final Map<Contender, Lane> lanes = new EnumMap<>(Contender.class);
  private final Seat seat;
  private final Vertx vertx;

  private StampedeNode(Seat seat, Vertx vertx) {
    this.seat = seat;
    this.vertx = vertx;
  }

  public static void main(String[] arguments) {
    Seat.take(arguments, (seat, vertx, corral) -> new StampedeNode(seat, vertx));
  }

  @Override
  public Future<?> run(String path, MultiMap parameters) {
    Contender contender = Contender.valueOf(parameters.get("contender"));
    if (path.equals("/prepare")) {
      int rate = Integer.parseInt(parameters.get("rate"));
      int seconds = Integer.parseInt(parameters.get("seconds"));
      return vertx
          .executeBlocking(() -> new Lane(seat, contender, rate, seconds))
          .onSuccess(lane -> lanes.put(contender, lane))
          .mapEmpty();
    }
    Lane lane = requireNonNull(lanes.get(contender), "the lane is not prepared");
    return switch (path) {
      case "/fill" -> vertx.deployVerticle(lane);
      case "/begin" -> {
        lane.begin(Long.parseLong(parameters.get("at")));
        yield Future.succeededFuture();
      }
      case "/result" -> lane.result();
      default -> Future.failedFuture("no such command");
    };
  }
}
