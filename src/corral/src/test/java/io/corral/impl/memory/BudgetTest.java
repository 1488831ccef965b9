package io.corral.impl.memory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.corral.impl.config.Sizes;
import io.corral.impl.config.Use;
import io.corral.impl.value.Content;
import io.corral.impl.write.Change;
import io.corral.impl.write.MemoryQueue;
import io.corral.impl.write.Place;
import io.corral.sim.Squeeze;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class BudgetTest {
  private final Budget budget = new Budget(100 * Sizes.MB);

  @Property(seed = "1", tries = 100)
  void workNeverPassesItsHalfAndAllOfItComesBack(@ForAll long seed) {
    Random random = new Random(seed);
    Budget small = new Budget(10_000);
    List<Account> accounts =
        List.of(
            small.account(Use.READS, "a"),
            small.readsAccount("b"),
            small.urgentAccount(Use.RESPONSES, "a"));
    List<Charge> held = new ArrayList<>();
    for (int step = 0; step < 500; step++) {
      int at = random.nextInt(held.size() + 1);
      if (at == held.size()) {
        held.add(accounts.get(random.nextInt(3)).open());
      }
      Charge charge = held.get(at);
      switch (random.nextInt(6)) {
        case 0 -> held.remove(at).release();
        case 1 -> held.add(charge.retain());
        case 2 -> held.add(charge.split(charge.bytes() / 2));
        default -> charge.tryResize(random.nextInt(1500));
      }
      assertThat(small.used())
          .isEqualTo(held.stream().distinct().mapToLong(Charge::bytes).sum())
          .isLessThanOrEqualTo(small.limit() - small.forTiers());
    }
    held.forEach(Charge::release);

    assertThat(small.used()).isZero();
    assertThat(accounts.get(0).tryCharge(accounts.get(0).most())).isNotNull();
  }

  @Test
  void floodedAccountsGetEqualSharesAndLeaveRoomForAnother() {
    List<Account> flooded =
        IntStream.range(0, 20).mapToObj(i -> budget.account(Use.READS, "c" + i)).toList();
    for (int round = 0; round < 3000; round++) {
      flooded.forEach(account -> account.tryCharge(1024));
    }

    assertThat(flooded)
        .allSatisfy(
            account -> assertThat(account.held()).isBetween(1900 * Sizes.KB, 2100 * Sizes.KB));
    assertThat(budget.account(Use.READS, "calm").tryCharge(400 * Sizes.KB)).isNotNull();
  }

  @Test
  void floodsOfReadsLeaveRoomForAnotherCachesLargeValue() {
    for (int cache = 0; cache < 10; cache++) {
      Account flooded = budget.readsAccount("c" + cache);
      while (flooded.tryCharge(3000) != null) {}
    }

    assertThat(budget.account(Use.VALUES, "calm").tryCharge(9 * Sizes.MB)).isNotNull();
  }

  @Test
  void onlyUrgentWorkGetsTheReserve() {
    Account flooded = budget.account(Use.READS, "a");
    flooded.tryCharge(flooded.most());

    assertThat(budget.account(Use.WRITES, "b").tryCharge(7600 * Sizes.KB)).isNotNull();
    assertThat(budget.account(Use.WRITES, "c").tryCharge(7 * Sizes.MB)).isNull();
    assertThat(budget.urgentAccount(Use.INVALIDATIONS, null).tryCharge(7 * Sizes.MB)).isNotNull();
  }

  @Test
  void statusOfHundredsOfCachesFindsRoomWhenEvenTheReserveIsFull() {
    new Squeeze(budget, 0, /* sparesTheReserve= */ false);

    assertThat(budget.urgentAccount(Use.RESPONSES, "a").tryCharge(Sizes.KB)).isNull();
    assertThat(budget.operatorsAccount(Use.RESPONSES).tryCharge(1500 * Sizes.KB)).isNotNull();
  }

  @Test
  void keptChargeLastsUntilItsLastKeeperEnds() {
    Account account = budget.account(Use.VALUES, "a");
    Charge value = account.tryCharge(1000);
    List<Charge> readers = List.of(account.open(), account.open());
    readers.forEach(reader -> reader.keep(value));

    value.release();
    readers.get(0).release();
    assertThat(budget.used()).isEqualTo(1000);

    readers.get(1).release();
    assertThat(budget.used()).isZero();
    assertThat(value.tryResize(1)).isFalse();
    assertThatThrownBy(value::release).isInstanceOf(IllegalStateException.class);
  }

  @Test
  void refusalSaysWhetherWaitingCanHelp() {
    Account account = budget.account(Use.WRITES, "price");

    assertThat(account.refuse(30 * Sizes.MB))
        .hasToString(
            "io.corral.CorralException: OVERLOADED: the node has no room for more writes of cache price within its maxMemory of 100MB; try again later");
    assertThat(account.refuse(31 * Sizes.MB))
        .hasToString(
            "io.corral.CorralException: TOO_LARGE: this call to cache price needs 31MB of memory, and the node's maxMemory of 100MB lets one call have 30MB");
    assertThat(budget.refusals(Use.WRITES)).isOne();
  }

  @Test
  void fullQueueCountsItsRefusalsAndStillTakesAWriteInPlaceOfAnother() {
    MemoryQueue queue =
        new MemoryQueue(() -> 0, budget.account(Use.WRITES, "price").openForAQueue());
    Content value = new Content("text/plain", new byte[12 << 20]);

    Stream<Boolean> taken =
        Stream.of("a", "a", "b", "a")
            .map(key -> List.of(new Change(Place.START, 1, key, 1, value)))
            .map(write -> queue.add(write, 100, Sizes.GB).result().places().get(0) != null);

    assertThat(taken).containsExactly(true, true, false, true);
    assertThat(budget.refusals(Use.WRITES)).isOne();
  }

  @Test
  void callThatThrowsGivesItsRoomBack() {
    Future<Void> call =
        budget
            .account(Use.WRITES, "a")
            .admit(
                1000,
                charge -> {
                  throw new IllegalStateException("broken");
                });

    assertThat(call.cause()).hasMessage("broken");
    assertThat(budget.used()).isZero();
  }
}
