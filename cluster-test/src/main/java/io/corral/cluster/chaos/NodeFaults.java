package io.corral.cluster.chaos;

import io.corral.cluster.net.ProxyNetwork;
import io.corral.cluster.net.ProxyNetwork.Cut;
import io.corral.cluster.nodes.ClusterSetup;
import io.corral.cluster.nodes.Program;
import io.corral.testing.Wait;
import java.util.List;

/** The faults that strike one node. */
final class NodeFaults {
  private NodeFaults() {}

  static void kill(Trial trial, Program victim) {
    List<Program> others = trial.allBut(victim);
    victim.process().requireAlive();
    victim.process().kill();
    Recovery.awaitGroupOf(trial.cluster(), others);
    trial.awaitExposure(others, others);
  }

  static void freeze(Trial trial, Program victim) {
    freeze(trial, victim, () -> {});
  }

  static void freeze(Trial trial, Program victim, Runnable beforeTheThaw) {
    List<Program> others = trial.allBut(victim);
    victim.process().signal("STOP");
    Recovery.awaitGroupOf(trial.cluster(), others);
    trial.awaitExposure(others, others);
    beforeTheThaw.run();
    victim.process().signal("CONT");
  }

  static void cutFromRedis(Trial trial, Program victim, Cut cut) {
    ProxyNetwork network = trial.cluster().network();
    network.cut(cut, List.of(victim.process()), trial.cluster().redis().processes());
    Wait.until(victim.name() + " has lost Redis", () -> victim.status().hasLostRedis());
    trial.awaitExposure(trial.allBut(victim), List.of(victim));
    Wait.until(victim.name() + " has no lease left", () -> !victim.status().isLeased());
    trial.awaitExposure(trial.allBut(victim), List.of(victim));
    network.heal();
  }

  /** Silences Hazelcast and the event bus between the victim and the rest. All still have Redis. */
  static void split(Trial trial, Program victim) {
    List<Program> others = trial.allBut(victim);
    ProxyNetwork network = trial.cluster().network();
    network.cut(
        Cut.SILENT, List.of(victim.process()), others.stream().map(Program::process).toList());
    Recovery.awaitGroupOf(trial.cluster(), others);
    Recovery.awaitGroupOf(trial.cluster(), List.of(victim));
    trial.awaitExposure(others, List.of(victim));
    network.heal();
  }

  /** One node runs for a while with other settings, and meets a flush and a cut with them. */
  static void changeSettings(Trial trial, Program victim) {
    ClusterSetup usual = trial.cluster().setup();
    Program changed =
        trial.restart(
            victim,
            usual
                .with("lease", "4s")
                .with("logWindow", 1_000)
                .with("rideThrough", "7s")
                .with("failoverOverlap", "6s"));
    // It is healthy by now, so Redis has it on the roster beside the others.
    Evidence.require(
        changed.status().option("logWindow").equals("1000"),
        changed.name() + " has the usual options");
    cutFromRedis(trial, changed, Cut.SILENT);
    Recovery.await(trial.cluster());
    trial.spareSidelines(Fault.FLUSH);
    RedisFaults.flush(trial.cluster());
    trial.awaitExposure(trial.allBut(changed), List.of(changed));
    trial.resize(trial.cluster().nodes().size());
    trial.restart(changed, usual);
  }
}
