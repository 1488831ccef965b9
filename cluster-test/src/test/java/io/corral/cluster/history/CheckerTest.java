package io.corral.cluster.history;

import static java.nio.file.StandardOpenOption.APPEND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.corral.Source;
import io.corral.cluster.history.Event.Disturbance;
import io.corral.cluster.history.Event.Failure;
import io.corral.cluster.history.Event.Load;
import io.corral.cluster.history.Event.Read;
import io.corral.cluster.history.Event.Write;
import io.corral.cluster.history.Violation.Kind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Histories made by hand. Each is a sound one, which is busy at time 1000, plus a few events. */
class CheckerTest {
  private static final int LIMIT = 2;

  private final List<Event> events = workAt(1000);

  @Test
  void oldRevisionReadAfterAConfirmationIsStale() {
    add(confirmed(2, 10, 20), read(1, 21));

    assertThat(violations())
        .singleElement()
        .asString()
        .startsWith("STALE_READ: b read revision 1 of k from REDIS at 21")
        .endsWith("after a had confirmed revision 2");
  }

  @Test
  void readThatBeganBeforeTheConfirmationMayBeOld() {
    add(confirmed(2, 10, 20), read(1, 19), read(1, 20), read(2, 21), read(3, 22));

    assertThat(violations()).isEmpty();
  }

  @Test
  void unconfirmedInvalidationPromisesNothing() {
    add(new Write("a", 10, 20, "k", 2, false), read(1, 21));

    assertThat(violations()).isEmpty();
  }

  @Test
  void lateConfirmationOfAnOlderRevisionDoesNotExcuseIt() {
    add(confirmed(2, 5, 30), confirmed(3, 10, 20), read(2, 25), read(2, 31));

    assertThat(kinds()).containsExactly(Kind.STALE_READ, Kind.STALE_READ);
  }

  @Test
  void confirmationSaysNothingOfOtherKeys() {
    add(confirmed(2, 10, 20), new Read("b", 21, "other", 1, Source.LOCAL));

    assertThat(violations()).isEmpty();
  }

  @Test
  void failedCallIsReported() {
    add(new Failure("b", 5, "LOAD_TIMEOUT"));

    assertThat(kinds()).containsExactly(Kind.FAILED_CALL);
  }

  @Test
  void loadLimitIsOfOneNodeAtOneTime() {
    add(new Load("a", 0, 10), new Load("a", 1, 5), new Load("a", 5, 9), new Load("b", 2, 8));
    assertThat(violations()).isEmpty();

    add(new Load("a", 8, 20));
    assertThat(kinds()).containsExactly(Kind.TOO_MANY_LOADS);
  }

  @Test
  void runWithoutHitsOrConfirmationsOrLoadsProvesNothing() {
    for (Class<?> missing : List.of(Read.class, Write.class, Load.class)) {
      events.addAll(workAt(1000));
      events.removeIf(missing::isInstance);

      assertThat(kinds()).as("without %s", missing).containsExactly(Kind.VACUOUS);
    }
  }

  @Test
  void workMustResumeBetweenEachFaultAndTheNext() {
    add(new Disturbance("a", 100, 200, "kill"), new Disturbance("a", 300, 400, "flush"));
    events.addAll(workAt(150));
    assertThat(violations())
        .hasSize(2)
        .allMatch(one -> one.kind() == Kind.NO_RECOVERY && one.detail().contains("after kill"));

    events.addAll(workAt(250));
    assertThat(violations()).isEmpty();
  }

  @Test
  void delayOfAFreezeLeavesOutTheFrozenNodeAndOtherTimes() {
    add(new Disturbance("b", 100, 200, "freeze"), new Write("b", 90, 210, "k", 2, true));
    add(confirmed(3, 95, 130), confirmed(4, 0, 99), confirmed(5, 201, 300));

    assertThat(new History(events).slowestConfirmationDuring("freeze"))
        .contains(Duration.ofNanos(35));
  }

  @Test
  void journalKeepsEveryEventAndDropsOnlyATornLastLine(@TempDir Path history) throws IOException {
    add(new Failure("a", 1, "lost"), new Disturbance("a", 2, 3, "old snapshot"));
    try (Journal journal = new Journal(history, "a")) {
      events.forEach(journal::add);
    }

    Files.writeString(history.resolve("a.tsv"), "read\ta\t1", APPEND);
    assertThat(Journal.readAll(history)).isEqualTo(events);

    Files.writeString(history.resolve("a.tsv"), "\n", APPEND);
    assertThatIllegalArgumentException().isThrownBy(() -> Journal.readAll(history));
  }

  private static List<Event> workAt(long time) {
    List<Event> work = new ArrayList<>(List.of(new Load("c", time, time)));
    for (int i = 0; i < Checker.LEAST_HITS; i++) {
      work.add(new Read("c", time, "calm", 1, Source.LOCAL));
    }
    for (int i = 0; i < Checker.LEAST_CONFIRMED; i++) {
      work.add(new Write("c", time, time + 1, "edited", 2 + i, true));
    }
    return work;
  }

  private static Write confirmed(int revision, long began, long ended) {
    return new Write("a", began, ended, "k", revision, true);
  }

  private static Read read(int revision, long began) {
    return new Read("b", began, "k", revision, Source.REDIS);
  }

  private void add(Event... more) {
    events.addAll(List.of(more));
  }

  private List<Violation> violations() {
    return Checker.check(new History(events), LIMIT);
  }

  private List<Kind> kinds() {
    return violations().stream().map(Violation::kind).toList();
  }
}
