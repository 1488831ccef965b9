package io.corral.cluster.bench.harness;

import io.corral.ClusterOptions;
import io.corral.Corral;
import io.corral.CorralCluster;
import io.corral.CorralOptions;
import io.corral.cluster.programs.Commands;
import io.corral.cluster.programs.Commands.Command;
import io.corral.testing.Ports;
import io.corral.testing.Wait;
import io.vertx.core.Vertx;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The inside of a {@link Trio}'s JVM that runs Corral. */
public final class TrioNode {
  /** Sets up a program on a running node, and gives its commands by their paths. */
  public interface Program {
    Map<String, Command> start(JvmAddresses place, Vertx vertx, Corral corral);
  }

  private TrioNode() {}

  /** Starts a node with Corral's default options, and serves the program's commands. */
  public static void run(String[] arguments, Program program) {
    JvmAddresses place = JvmAddresses.take(arguments);
    Vertx vertx = join(place);
    Corral corral =
        Wait.result(
            Corral.create(
                vertx, new CorralOptions().setNamespace("bench").setRedis(place.redis())));
    Map<String, Command> commands = new HashMap<>(program.start(place, vertx, corral));
    commands.put("/status", none -> corral.status());
    Wait.result(Commands.serve(vertx, place.commandPort(), commands));
  }

  public static Vertx join(JvmAddresses place) {
    return Wait.result(
        CorralCluster.join(
            new ClusterOptions()
                .setName(place.cluster())
                .setPort(place.memberPort())
                .setBusPort(place.busPort())
                .setAdvertisedBusPort(place.advertisedBusPort())
                .setMembers(List.of(Ports.LOOPBACK + ":" + place.firstMember()))));
  }
}
