package example.run;

import io.corral.testing.Processes;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Two instances with one kind of cache, and the trials that they are put through. */
final class Pair {
  static final int CALLERS = 200;
  static final int QUERY_MILLIS = 200;
  static final int OLD_PRICE = 40;
  static final int NEW_PRICE = 35;

  /** Each trial takes a product that no cache has seen. */
  private static long lastId;

  final String name;
  final Instance first;
  final Instance second;
  private final Database database;

  Pair(Processes run, String name, List<String> ofFirst, List<String> ofSecond, Database database) {
    this.name = name;
    this.database = database;
    first = new Instance(run, name + "-1", ofFirst);
    second = new Instance(run, name + "-2", ofSecond);
    first.awaitStart();
    second.awaitStart();
    // The first requests start the servlet, the pools and the threads.
    crowd(++lastId);
  }

  /** Returns how many queries it takes when all callers ask for one cold product at once. */
  long stampede() {
    long id = ++lastId;
    return database.countQueries(QUERY_MILLIS, () -> crowd(id));
  }

  /** Edits a product that both have read. Returns the price that the other instance then gives. */
  int priceAfterEdit() {
    long id = ++lastId;
    requireOld(first.price(id));
    requireOld(second.price(id));
    first.setPrice(id, NEW_PRICE);
    return second.price(id).join();
  }

  /** Edits a product while the first instance loads it. Returns the prices that both then give. */
  Stream<Integer> pricesAfterOvertakenLoad(Instance editor) {
    long id = ++lastId;
    requireOld(database.overtake(() -> first.price(id), () -> editor.setPrice(id, NEW_PRICE)));
    return Stream.of(first.price(id).join(), second.price(id).join());
  }

  private void crowd(long id) {
    IntStream.range(0, CALLERS)
        .mapToObj(caller -> (caller % 2 == 0 ? first : second).price(id))
        .toList()
        .forEach(Pair::requireOld);
  }

  private static void requireOld(CompletableFuture<Integer> read) {
    int price = read.join();
    if (price != OLD_PRICE) {
      throw new IllegalStateException(
          "a read from before any edit gave " + price + ", not " + OLD_PRICE);
    }
  }
}
