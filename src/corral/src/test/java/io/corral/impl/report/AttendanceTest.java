package io.corral.impl.report;

import static io.corral.impl.bus.Inquiries.nameOf;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.json.JsonObject;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class AttendanceTest {
  private static final int LEASE = 10;

  private final Attendance attendance = new Attendance(SECONDS.toNanos(LEASE));
  private final Set<Long> leased = new HashSet<>();
  private final Set<Long> goodbyes = new HashSet<>();
  private long now;

  @Test
  void nodeThatDiesIsNamedForTenMinutesAndOneThatSaysGoodbyeNever() {
    join(1, "a", 0);
    join(2, "a", 0);
    stop(2);
    kill(1);

    assertThat(Attendance.missing(List.of(status())).getJsonObject(0).getMap())
        .containsEntry("address", "a:1")
        .containsEntry("pid", 1L);
    pass(590);
    assertThat(missing()).containsExactly(1L);
    pass(20);
    assertThat(missing()).isEmpty();
  }

  @Test
  void nodeIsBackOnceAnotherHasJoinedOnItsHost() {
    join(1, "a", 0);
    kill(1);
    join(2, "b", 0);
    assertThat(missing()).containsExactly(1L);

    join(3, "a", 0);
    assertThat(missing()).isEmpty();
  }

  @Test
  void nodeMayBeBackBeforeItsLeaseHasEnded() {
    join(1, "a", 0);
    pass(3);
    join(2, "a", 0);
    pass(LEASE - 4);
    leased.remove(1L);
    pass(1);

    assertThat(missing()).isEmpty();
  }

  @Test
  void nodeThatJoinedJustBeforeADeathDoesNotHideIt() {
    join(1, "a", 0);
    join(2, "a", 0);
    kill(1);

    assertThat(missing()).containsExactly(1L);
  }

  @Test
  void restartOfOneNodeDoesNotHideTheDeathOfAnother() {
    LongStream.of(1, 2).forEach(node -> join(node, "a", 0));
    kill(1);
    stop(2);
    join(3, "a", 0);

    assertThat(missing()).containsExactly(1L);
  }

  @Test
  void commandLineTellsWhichOfAHostsNodesIsBack() {
    LongStream.of(1, 2, 3).forEach(node -> join(node, "a", (int) node));
    kill(1);
    kill(2);
    stop(3);
    join(4, "a", 2);

    assertThat(missing()).containsExactly(1L);
  }

  @Test
  void nodeThatKeepsCrashingIsNamedOnce() {
    for (long node = 1; node <= 3 * Attendance.MOST_LEFT; node++) {
      join(node, "a", 0);
      kill(node);
      assertThat(missing()).containsExactly(node);
    }
    assertThat(attendance.left(now).size()).isLessThanOrEqualTo(Attendance.MOST_LEFT);
  }

  @Test
  void dismissedNodeIsNamedAgainIfItWakesAndIsLostAgain() {
    join(1, "a", 0);
    assertThat(attendance.dismiss(nameOf(1))).isFalse();
    kill(1);
    assertThat(attendance.dismiss(nameOf(1))).isTrue();
    assertThat(missing()).isEmpty();

    leased.add(1L);
    kill(1);
    assertThat(missing()).containsExactly(1L);
  }

  @Test
  void oneWitnessIsEnoughUnlessAnotherNodeAccountsForIt() {
    join(1, "a", 0);
    kill(1);
    JsonObject later = JsonObject.of("node", "later");
    JsonObject heardGoodbye = status().put("node", "other");
    heardGoodbye.getJsonArray("left").getJsonObject(0).put("missing", false);

    assertThat(Attendance.missing(List.of(later, status()))).hasSize(1);
    assertThat(Attendance.missing(List.of(status(), heardGoodbye))).isEmpty();
    assertThat(Attendance.missing(List.of(status(), JsonObject.of("node", nameOf(1))))).isEmpty();
  }

  private void join(long node, String host, int command) {
    leased.add(node);
    pass(1);
    attendance.onIntroduced(
        JsonObject.of(
            "node", nameOf(node), "address", host + ":" + node, "pid", node, "command", command),
        now);
    pass(1);
  }

  /** It stays listed until its lease ends. */
  private void kill(long node) {
    pass(LEASE);
    leased.remove(node);
    pass(1);
  }

  private void stop(long node) {
    leased.remove(node);
    goodbyes.add(node);
    pass(1);
  }

  private void pass(int seconds) {
    for (int second = 0; second < seconds; second++) {
      now += SECONDS.toNanos(1);
      attendance.look(leased, goodbyes::contains, now);
    }
  }

  private JsonObject status() {
    return JsonObject.of("node", "witness", "left", attendance.left(now));
  }

  private List<Long> missing() {
    return Attendance.missing(List.of(status())).stream()
        .map(node -> Long.parseLong(((JsonObject) node).getString("node"), 16))
        .toList();
  }
}
