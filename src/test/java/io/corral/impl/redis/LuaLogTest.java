package io.corral.impl.redis;

import static io.corral.sim.World.millis;
import static io.corral.sim.World.seconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.corral.impl.coherence.Log;
import io.corral.impl.coherence.Settings;
import io.corral.impl.coherence.Stamp;
import io.corral.testing.Await;
import io.corral.testing.RedisServer;
import io.vertx.core.Vertx;
import io.vertx.redis.client.Redis;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LuaLogTest extends LogContract {
  private static RedisServer server;
  private static Vertx vertx;
  private static Redis client;

  @BeforeAll
  static void start() {
    server = new RedisServer();
    vertx = Vertx.vertx();
    client = Redis.createClient(vertx, server.url());
  }

  @AfterAll
  static void stop() {
    Await.result(vertx.close());
    server.close();
  }

  @Override
  LogUnderTest create() {
    return new LuaLog(server, client);
  }

  @Test
  void namespaceInALaterFormatIsRefusedAndLeftAlone() {
    LogUnderTest log = create();
    server.call("HSET", "corral:shop:control", "format", "2");

    assertThatThrownBy(() -> log.append(PLAIN, 0, new long[] {7})).hasMessageContaining("format 2");
    assertThat(server.call("HLEN", "corral:shop:control")).isEqualTo(1L);
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4, 5, 6})
  void modelAnswersEveryCallOfARandomHistoryAsTheScriptsDo(long seed) {
    assertThat(history(new ModelLog(), seed)).containsExactlyElementsOf(history(create(), seed));
  }

  /** Epochs are random, so each is named by the order in which it first appeared. */
  private static List<String> history(LogUnderTest log, long seed) {
    Random random = new Random(seed);
    long overlap = seed % 3 == 0 ? seconds(1) : 0;
    Settings usual = new Settings(LEASE, 8, seed % 2 == 0 ? seconds(5) : 0);
    Map<Long, Log.Synced> last = new HashMap<>();
    Map<Long, Integer> epochs = new HashMap<>();
    Function<Stamp, String> name =
        stamp -> epochs.computeIfAbsent(stamp.epoch(), e -> epochs.size()) + ":" + stamp.seq();
    Function<List<Log.Member>, List<String>> roster =
        members ->
            members.stream()
                .sorted(Comparator.comparing(Log.Member::node))
                .map(
                    member ->
                        member.node()
                            + " "
                            + member.leaseLeft()
                            + " "
                            + name.apply(member.applied()))
                .toList();
    List<String> lines = new ArrayList<>();
    for (int step = 0; step < 1000; step++) {
      log.advance(millis(50) * random.nextInt(random.nextInt(40) == 0 ? 150 : 6));
      long node = 1L + random.nextInt(4);
      int choice = random.nextInt(200);
      Settings settings =
          random.nextInt(30) == 0 ? new Settings(LEASE, 3, usual.rideThrough()) : usual;
      try {
        if (choice < 140) {
          Log.Synced before = last.get(node);
          Stamp position = before == null ? Stamp.NONE : before.records().end();
          Log.Synced reply =
              log.sync(
                  settings,
                  overlap,
                  new Log.Sync(node, position, before == null ? 0 : before.version(), choice < 10));
          last.put(node, reply);
          lines.add(
              List.of(
                      reply.reset(),
                      name.apply(reply.records().after()),
                      Arrays.toString(reply.records().scopes()),
                      Arrays.toString(reply.records().times()),
                      reply.head(),
                      roster.apply(reply.roster()),
                      reply.time(),
                      reply.version(),
                      reply.admitted(),
                      reply.mayRide())
                  .toString());
        } else if (choice < 190) {
          Log.Appended reply = log.append(usual, overlap, random.longs(1 + choice % 4).toArray());
          lines.add(
              name.apply(reply.after())
                  + roster.apply(reply.roster())
                  + reply.time()
                  + reply.inGrace());
        } else if (choice < 198) {
          log.leave(usual, overlap, node);
        } else if (choice == 198) {
          log.flush();
        } else {
          log.changeIdentity();
        }
      } catch (RuntimeException e) {
        lines.add(
            e instanceof Log.Refusal ? "refused" : e.getMessage().substring(0, "CLOSED".length()));
      }
    }
    return lines;
  }
}
