package io.corral.cluster.history;

import static io.corral.WriteMode.BEHIND;
import static io.corral.WriteMode.THROUGH;
import static io.corral.cluster.history.Event.ABSENT;
import static java.nio.file.StandardOpenOption.APPEND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.corral.Source;
import io.corral.WriteMode;
import io.corral.cluster.history.Event.Arrival;
import io.corral.cluster.history.Event.Barrier;
import io.corral.cluster.history.Event.Change;
import io.corral.cluster.history.Event.Commit;
import io.corral.cluster.history.Event.Disturbance;
import io.corral.cluster.history.Event.Drain;
import io.corral.cluster.history.Event.FailedQuery;
import io.corral.cluster.history.Event.Failure;
import io.corral.cluster.history.Event.Fate;
import io.corral.cluster.history.Event.Load;
import io.corral.cluster.history.Event.Lookup;
import io.corral.cluster.history.Event.Offer;
import io.corral.cluster.history.Event.Outage;
import io.corral.cluster.history.Event.Read;
import io.corral.cluster.history.Event.Receipt;
import io.corral.cluster.history.Event.Write;
import io.corral.cluster.history.Violation.Kind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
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
  void oldPriceReadAfterItsRowHasGoneIsStale() {
    add(new Commit("outbox", 10, 20, "k", 2, true), read(1, 19));
    assertThat(violations()).isEmpty();

    add(read(1, 21));
    assertThat(kinds()).containsExactly(Kind.STALE_READ);
  }

  @Test
  void rowThatStaysInTheOutboxIsReported() {
    add(new Commit("outbox", 10, 20, "k", 2, false), read(1, 21));

    assertThat(kinds()).containsExactly(Kind.UNRELAYED_ROW);
  }

  @Test
  void oldRowReadAfterABarrierIsStale() {
    add(new Change("editor", 10, 20, "k", 2), new Barrier("a", 21, 30, true), read(1, 29));
    assertThat(violations()).isEmpty();

    add(read(1, 31));
    assertThat(kinds()).containsExactly(Kind.STALE_READ);
  }

  @Test
  void changeIsOwedOnceAnyBarrierThatBeganAfterItHasPassed() {
    add(new Change("editor", 10, 20, "k", 2), read(1, 41));
    add(
        new Barrier("a", 19, 30, true),
        new Barrier("a", 21, 30, false),
        new Barrier("a", 22, 50, true));
    assertThat(violations()).isEmpty();

    add(new Barrier("c", 35, 40, true));
    assertThat(kinds()).containsExactly(Kind.STALE_READ);
  }

  @Test
  void queryMayFailOnlyWhilePostgresIsDown() {
    add(new Outage("postgres", 10, 20), new FailedQuery("a", 9, 11, "closed"));
    assertThat(violations()).isEmpty();

    add(new FailedQuery("a", 8, 9, "closed"), new FailedQuery("a", 21, 22, "closed"));
    assertThat(kinds()).containsExactly(Kind.FAILED_CALL, Kind.FAILED_CALL);
  }

  @Test
  void valueOrAbsenceReadAfterANewerWriteWasAcceptedIsStale() {
    queue(1, 10, 20, Fate.ACCEPTED);
    queue(2, 30, 40, Fate.ACCEPTED);
    add(lookup(ABSENT, 19), lookup(1, 39), lookup(2, 31), lookup(2, 41));
    assertThat(violations()).isEmpty();

    add(lookup(ABSENT, 21), lookup(1, 41));
    assertThat(kinds()).containsExactly(Kind.STALE_READ, Kind.STALE_READ);
  }

  @Test
  void removalExplainsOnlyTheAbsenceThatFollowsIt() {
    queue(1, 10, 20, Fate.ACCEPTED);
    queue(ABSENT, 30, 40, Fate.ACCEPTED);
    add(lookup(ABSENT, 35), lookup(ABSENT, 41));
    assertThat(violations()).isEmpty();

    add(lookup(ABSENT, 25), lookup(1, 41));
    assertThat(kinds()).containsExactly(Kind.STALE_READ, Kind.STALE_READ);
  }

  @Test
  void originDecidesBetweenWritesThatRaced() {
    queue(1, 10, 20, Fate.ACCEPTED);
    queue(2, 11, 21, Fate.ACCEPTED);
    add(lookup(1, 30), lookup(2, 30));
    assertThat(violations()).isEmpty();

    add(arrival("a", 2, 40), arrival("b", 1, 41));
    assertThat(violations()).singleElement().asString().contains("STALE_READ", "read the value 2");
  }

  @Test
  void writeThatWasNotAcceptedIsNeitherOwedNorRuledOut() {
    queue(1, 10, 20, Fate.FAILED);
    add(new Offer("killed", 11, BEHIND, "k", 2));
    queue(3, 30, 40, Fate.ACCEPTED);
    queue(4, 50, 60, Fate.UNCONFIRMED);
    add(lookup(1, 70), lookup(2, 70), lookup(3, 70), lookup(4, 70));

    assertThat(violations()).isEmpty();
  }

  @Test
  void acceptedWriteMustBeAtTheOriginOnceTheQueueIsEmpty() {
    queue(1, 10, 20, Fate.ACCEPTED);
    queue(2, 30, 40, Fate.ACCEPTED);
    queue(ABSENT, 50, 60, Fate.ACCEPTED);
    add(arrival("b", 2, 42), new Drain("redis", 43, 44), new Drain("redis", 59, 61));
    assertThat(violations()).as("the first may be skipped").isEmpty();

    add(new Drain("redis", 70, 71), arrival("c", ABSENT, 72));
    assertThat(kinds()).containsExactly(Kind.LOST_WRITE);
  }

  @Test
  void writeThatSharesAnIdWithAnotherIsLost() {
    queue(1, 10, 20, Fate.ACCEPTED);
    queue(2, 30, 40, Fate.ACCEPTED);
    add(arrival("a", 1, 50), arrival("a", 2, 51));

    assertThat(kinds()).containsExactly(Kind.LOST_WRITE);
  }

  @Test
  void unconfirmedWriteMayArriveBeforeAnOlderOne() {
    queue(1, 10, 20, Fate.ACCEPTED);
    queue(2, 30, 40, Fate.UNCONFIRMED);
    add(arrival("b", 2, 50), arrival("a", 1, 60));

    assertThat(violations()).isEmpty();
  }

  @Test
  void lateArrivalMustBeARepeat() {
    queue(1, 10, 20, Fate.ACCEPTED);
    queue(2, 11, 21, Fate.ACCEPTED);
    add(arrival("b", 2, 50), arrival("a", 1, 60));
    assertThat(kinds()).containsExactly(Kind.REORDERED_WRITE);

    add(arrival("a", 1, 40), new Drain("redis", 70, 71));
    assertThat(violations()).isEmpty();
  }

  @Test
  void risingIdsDoNotExcuseWritesThatArriveOutOfOrder() {
    queue(ABSENT, 10, 20, Fate.ACCEPTED);
    queue(1, 30, 40, Fate.ACCEPTED);
    add(arrival("a", 1, 50), arrival("b", ABSENT, 60));

    assertThat(kinds()).containsExactly(Kind.REORDERED_WRITE);
  }

  @Test
  void writeThroughMustReachTheOriginBeforeItIsAccepted() {
    add(new Offer("a", 10, THROUGH, "k", 1), new Receipt("a", 10, 20, THROUGH, "k", Fate.ACCEPTED));
    add(new Arrival("a", 21, THROUGH, "k", "a", 1));
    assertThat(kinds()).containsExactly(Kind.LOST_WRITE);

    add(new Arrival("a", 19, THROUGH, "k", "a", 1));
    assertThat(violations()).isEmpty();
  }

  @Test
  void runThatLeavesOutAKindOfWriteProvesNothingOfIt() {
    events.addAll(writesAt(1000));
    assertThat(Checker.checkWithWrites(new History(events), LIMIT)).isEmpty();

    List<Predicate<Event>> parts =
        List.of(
            event -> event instanceof Receipt receipt && receipt.mode() == THROUGH,
            event -> event instanceof Receipt receipt && receipt.mode() == BEHIND,
            event -> event instanceof Lookup lookup && lookup.mode() == THROUGH,
            event -> event instanceof Lookup lookup && lookup.mode() == BEHIND,
            event -> event instanceof Commit commit && commit.revision() > 1,
            event -> event instanceof Read read && read.key().equals("price"),
            event -> event instanceof Read read && read.key().equals("item"),
            Barrier.class::isInstance,
            Drain.class::isInstance);
    for (Predicate<Event> missing : parts) {
      History rest = new History(events.stream().filter(missing.negate()).toList());

      assertThat(Checker.checkWithWrites(rest, LIMIT))
          .extracting(Violation::kind)
          .containsExactly(Kind.VACUOUS);
    }
  }

  @Test
  void writesMustResumeAfterAFault() {
    events.addAll(writesAt(100));
    add(new Disturbance("a", 300, 400, "kill"));
    assertThat(Checker.checkWithWrites(new History(events), LIMIT))
        .hasSize(8)
        .allMatch(one -> one.kind() == Kind.NO_RECOVERY);

    events.addAll(writesAt(1000));
    assertThat(Checker.checkWithWrites(new History(events), LIMIT)).isEmpty();
  }

  @Test
  void journalKeepsEveryEventAndDropsOnlyATornLastLine(@TempDir Path history) throws IOException {
    add(new Failure("a", 1, "lost"), new Disturbance("a", 2, 3, "old snapshot"));
    add(new FailedQuery("a", 4, 5, "closed"), new Outage("postgres", 3, 6));
    events.addAll(writesAt(1000));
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

  private static List<Event> writesAt(long time) {
    List<Event> work = new ArrayList<>(List.of(new Drain("redis", time + 4, time + 5)));
    for (int i = 1; i <= Checker.LEAST_CONFIRMED; i++) {
      String key = time + "-" + i;
      for (WriteMode mode : WriteMode.values()) {
        work.add(new Offer("c", time, mode, key, i));
        work.add(new Arrival("c", time + 1, mode, key, "id", i));
        work.add(new Receipt("c", time, time + 2, mode, key, Fate.ACCEPTED));
        work.add(new Lookup("c", time + 3, time + 4, mode, key, i));
      }
      work.add(new Change("editor", time, time + 1, "item", i));
      work.add(new Barrier("c", time + 2, time + 3, true));
      work.add(new Read("c", time + 4, "item", Checker.LEAST_CONFIRMED, Source.LOCAL));
      work.add(new Commit("outbox", time, time + 1, "price", i, true));
      work.add(new Read("c", time + 2, "price", Checker.LEAST_CONFIRMED, Source.ORIGIN));
    }
    return work;
  }

  private void queue(long value, long began, long ended, Fate fate) {
    add(
        new Offer("a", began, BEHIND, "k", value),
        new Receipt("a", began, ended, BEHIND, "k", fate));
  }

  private static Lookup lookup(long value, long began) {
    return new Lookup("b", began, began + 1, BEHIND, "k", value);
  }

  private static Arrival arrival(String id, long value, long time) {
    return new Arrival("a", time, BEHIND, "k", id, value);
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
