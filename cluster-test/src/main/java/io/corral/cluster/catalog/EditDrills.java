package io.corral.cluster.catalog;

import io.corral.cluster.browser.Browser;
import io.corral.testing.Psql;
import io.corral.testing.Wait;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * Drills 1 and 2. Apart from the hot card's, each edit has a category of its own, and drill 2 is
 * far from the brands of drill 1, so that no edit is helped by another's purges.
 *
 * <p>Eight edits run at once, and one in eight of drill 1 is of the hot card. Their pages are read
 * 20 times a second, and timed from before the {@code UPDATE} to the last old answer of the run. In
 * drill 2, a proxy holds 400 old responses until after the first purge, and Varnish caches them
 * all.
 */
record EditDrills(
    Stack stack, Visitors visitors, SlowLine line, CatalogVerdicts verdicts, Drill.Plan plan) {
  private static final int AT_ONCE = 8;

  /**
   * A brand spans ten categories, so lanes that each have whole tens never purge for each other.
   */
  private static final int CATEGORIES_A_LANE = 30;

  private static final Duration PROMISE = Duration.ofSeconds(2);
  private static final Duration WATCHED = PROMISE.plusMillis(500);

  /** Drill 1. One edit in eight is of the hot card. */
  List<Edit> pricesAndBrands() {
    return inLanes(
        (psql, i) -> {
          int product =
              i % AT_ONCE == 0
                  ? 1
                  : productIn(11 + CATEGORIES_A_LANE * (i % AT_ONCE) + i / AT_ONCE);
          Edit edit =
              (i + i / AT_ONCE) % 2 == 0
                  ? Edit.ofPrice(psql, product)
                  : Edit.ofBrand(psql, product);
          prepare(edit);
          edit.commit(psql);
          return follow(edit);
        });
  }

  /** Drill 2. */
  List<Edit> races() {
    AtomicInteger kept = new AtomicInteger();
    List<Edit> edits =
        inLanes(
            (psql, i) -> {
              Edit edit = Edit.ofPrice(psql, productIn(251 + i));
              kept.addAndGet(race(edit, psql));
              return follow(edit);
            });
    verdicts.judge(
        kept.get() >= edits.size(),
        "The race took place: Varnish cached %d of the %d old responses that were held past the first purge.",
        kept.get(),
        2 * edits.size());
    return edits;
  }

  /** Both drills again, as one visitor's browser shows them. */
  void inChromium(Browser browser) {
    try (Psql psql = stack.postgres.psql()) {
      Edit price = Edit.ofPrice(psql, productIn(461));
      look(
          browser,
          "a price edited on the admin page",
          price,
          edit -> {
            browser.open(stack.url("/admin?id=" + edit.product));
            browser.type("[name=price]", edit.newPrice());
            edit.begin();
            browser.click("button");
          });
      look(
          browser,
          "a renamed brand",
          Edit.ofBrand(psql, productIn(471)),
          edit -> edit.commit(psql));
      look(
          browser,
          "an edit during a fetch",
          Edit.ofPrice(psql, productIn(481)),
          edit ->
              verdicts.judge(
                  race(edit, psql) > 0, "Varnish cached an old response for Chromium to find."));
    }
  }

  void judge(String drill, List<Edit> edits) {
    List<Duration> times = edits.stream().map(Edit::lastOld).sorted().toList();
    long late = times.stream().filter(time -> time.compareTo(plan.limit()) >= 0).count();
    verdicts.judge(
        late == 0,
        "%s: an old page was seen %d s after the commit in %d of %d edits. The last old page came after %,d ms at the median, and %,d ms at worst.",
        drill,
        plan.limit().toSeconds(),
        late,
        edits.size(),
        times.get(times.size() / 2).toMillis(),
        times.get(times.size() - 1).toMillis());
    edits.stream()
        .filter(edit -> edit.lastOld().compareTo(plan.limit()) >= 0)
        .forEach(EditDrills::explain);
  }

  private static void explain(Edit late) {
    System.out.printf(
        Locale.ROOT,
        "            Product %d was old at %,d ms%s.%n",
        late.product,
        late.lastOld().toMillis(),
        late.heldFor().isZero()
            ? ""
            : "; the held responses had arrived by " + late.heldFor().toMillis() + " ms");
  }

  /** Within ten neighbouring categories, each of these is of another brand. */
  static int productIn(int category) {
    return (category - 1) * 50 + 1 + category % 10;
  }

  /** Has Varnish keep the old pages. */
  void prepare(Edit edit) {
    for (String path : edit.paths) {
      Wait.until(
          "Varnish keeps " + path,
          () -> {
            Page page = visitors.get(path);
            return page.fromVarnish() && page.body().contains(edit.before);
          });
    }
    visitors.watch(edit);
  }

  /** Reads the pages 20 times a second, until past the promise and until both are new. */
  Edit follow(Edit edit) {
    Wait.until(
        edit.paths + " show " + edit.after,
        () ->
            edit.paths.stream().map(visitors::visit).toList().stream()
                    .allMatch(page -> Wait.result(page).body().contains(edit.after))
                && edit.age().compareTo(WATCHED) > 0);
    return edit;
  }

  /** Returns how many of the old responses Varnish cached after the purge. */
  private int race(Edit edit, Psql psql) {
    prepare(edit);
    List<SlowLine.Held> held = edit.paths.stream().map(path -> line.hold(visitors, path)).toList();
    edit.commit(psql);
    // The copies that Varnish already had are the witnesses: only a purge takes them away.
    for (String path : edit.paths) {
      Wait.until(path + " is purged", () -> !SlowLine.isKept(visitors, path, edit.before));
    }
    held.forEach(SlowLine.Held::release);
    edit.released();
    return (int)
        edit.paths.stream().filter(path -> SlowLine.isKept(visitors, path, edit.before)).count();
  }

  private void look(Browser browser, String what, Edit edit, Consumer<Edit> commit) {
    for (String path : edit.paths) {
      Wait.until(
          "Chromium shows the old " + path, () -> shows(browser, path).contains(edit.before));
    }
    commit.accept(edit);
    Wait.pass(PROMISE.minus(edit.age()).isNegative() ? Duration.ZERO : PROMISE.minus(edit.age()));
    Duration firstLook = edit.age();
    Duration[] lastOld = {Duration.ZERO};
    for (String path : edit.paths) {
      Wait.until(
          "Chromium shows the new " + path,
          () -> {
            boolean isNew = shows(browser, path).contains(edit.after);
            lastOld[0] = isNew ? lastOld[0] : edit.age();
            return isNew;
          });
    }
    verdicts.judge(
        lastOld[0].compareTo(plan.limit()) < 0,
        "After %s, Chromium went back to the card and its category at %,d ms, and %s.",
        what,
        firstLook.toMillis(),
        lastOld[0].isZero()
            ? "both were new"
            : "saw an old page at " + lastOld[0].toMillis() + " ms");
  }

  /** Goes there as by a link, which, unlike a reload, lets the browser use its own cache. */
  private String shows(Browser browser, String path) {
    browser.open(stack.url(path));
    return browser.run("return document.querySelector('main').innerHTML").getString("value");
  }

  private List<Edit> inLanes(BiFunction<Psql, Integer, Edit> makeEdit) {
    List<Edit> edits = new CopyOnWriteArrayList<>();
    IntStream.range(0, AT_ONCE)
        .mapToObj(
            lane ->
                CompletableFuture.runAsync(
                    () -> {
                      try (Psql psql = stack.postgres.psql()) {
                        for (int i = lane; i < plan.edits(); i += AT_ONCE) {
                          edits.add(makeEdit.apply(psql, i));
                        }
                      }
                    },
                    work -> new Thread(work, "editor").start()))
        .toList()
        .forEach(CompletableFuture::join);
    return edits;
  }
}
