package io.corral.impl.redis;

import static io.corral.sim.World.millis;
import static io.corral.sim.World.seconds;

import io.corral.impl.coherence.Log;
import io.corral.impl.coherence.Overlap;
import io.corral.impl.coherence.Settings;
import io.corral.impl.coherence.Setup;
import io.corral.impl.coherence.Stamp;
import io.corral.sim.SimSetup;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;

/** Random calls of a log by four nodes, with a line for each reply. */
final class RandomHistory {
  private final LogUnderTest log;
  private final Random random;
  private final boolean hasInfo;
  private final long[] scopes;
  private final List<SimSetup> setups = new ArrayList<>();
  private final List<LogClient> nodes = new ArrayList<>();
  private final Map<Long, Integer> epochs = new HashMap<>();
  private long lastId;

  private RandomHistory(LogUnderTest log, long seed, boolean hasInfo) {
    this.log = log;
    this.random = new Random(seed);
    this.hasInfo = hasInfo;
    this.scopes = random.longs(150).toArray();
    Overlap overlap =
        List.of(
                Overlap.of(0),
                new Overlap(millis(300), millis(600), seconds(3), 0),
                Overlap.of(seconds(1)))
            .get((int) (seed % 3));
    SimSetup usual =
        new SimSetup(new Settings(seconds(2), 8, seed % 2 * seconds(5), seed > 4), overlap);
    setups.addAll(
        List.of(usual, usual, new SimSetup(new Settings(seconds(3), 3, seconds(4)), overlap)));
    if (seed > 3) {
      setups.add(usual.asReleased());
    }
    LongStream.range(0, 4).forEach(any -> nodes.add(new LogClient(log, ++lastId, usual)));
  }

  static List<String> of(LogUnderTest log, long seed, boolean hasInfo) {
    RandomHistory history = new RandomHistory(log, seed, hasInfo);
    List<String> lines = new ArrayList<>();
    for (int step = 0; step < 600; step++) {
      try {
        lines.add(history.step());
      } catch (Log.Closed closed) {
        lines.add(
            "closed "
                + history.nameOf(new Stamp(closed.epoch(), 0))
                + history.nameOf(new Stamp(closed.ended(), 0))
                + " "
                + closed.soonest());
      } catch (RuntimeException refusal) {
        lines.add(refusal.getMessage().split(" ", -1)[0]);
      }
    }
    return lines;
  }

  private String step() {
    log.advance(millis(50) * random.nextInt(random.nextInt(60) == 0 ? 150 : 6));
    int place = random.nextInt(nodes.size());
    LogClient node = nodes.get(place);
    int choice = random.nextInt(400);
    if (choice < 260) {
      node.veteran = choice < 10;
      node.witnessed = choice % 20 == 0;
      node.ended = choice == 100 ? node.reached : 0;
      node.endedFor = seconds(2) * random.nextInt(3);
      return describe(node.sync());
    } else if (choice < 360) {
      Log.Appended reply = node.append(someScopes());
      return nameOf(reply.after()) + describe(reply.roster()) + reply.time() + reply.inGrace();
    } else if (choice < 385) {
      Log.Archived archived = log.floors(node.position.epoch(), someScopes());
      return archived.through() + Arrays.toString(archived.floors());
    } else if (choice < 398) {
      nodes.set(place, new LogClient(log, ++lastId, setups.get(random.nextInt(setups.size()))));
      nodes.get(place).address = random.nextBoolean() ? node.address : 0;
      if (choice < 392) {
        node.leave();
      }
    } else if (choice == 398) {
      log.flush();
    } else if (hasInfo) {
      log.changeIdentity();
    }
    return "";
  }

  private long[] someScopes() {
    return random
        .ints(1 + random.nextInt(9), 0, scopes.length)
        .mapToLong(at -> scopes[at])
        .toArray();
  }

  private String describe(Log.Synced reply) {
    return List.of(
            reply.reset(),
            nameOf(reply.records().after()),
            Arrays.toString(reply.records().scopes()),
            Arrays.toString(reply.records().times()),
            reply.head(),
            describe(reply.roster()),
            reply.time(),
            reply.server().isEmpty(),
            reply.version(),
            reply.since(),
            nameOf(new Stamp(reply.ended(), 0)),
            reply.admittedIn(),
            reply.mayRide(),
            reply.setups().stream().sorted(Comparator.comparing(Setup::id)).toList())
        .toString();
  }

  private String describe(List<Log.Member> roster) {
    return roster.stream()
        .sorted(Comparator.comparing(Log.Member::node))
        .map(
            it ->
                List.of(
                    it.node(), it.leaseLeft(), nameOf(it.applied()), it.address(), it.sawVersion()))
        .toList()
        .toString();
  }

  /** Epochs are random, so each is named by the order in which it first appeared. */
  private String nameOf(Stamp stamp) {
    return epochs.computeIfAbsent(stamp.epoch(), absent -> epochs.size()) + ":" + stamp.seq();
  }
}
