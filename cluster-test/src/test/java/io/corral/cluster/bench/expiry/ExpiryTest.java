package io.corral.cluster.bench.expiry;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.corral.cluster.bench.expiry.ReadTally.Period;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.w3c.dom.Document;
import org.w3c.dom.Element;
import org.xml.sax.InputSource;

/** The load test's sums and its chart, on made-up figures. */
class ExpiryTest {
  @Test
  void theNodesShareEveryKeyAndEveryRead() {
    assertThat(
            IntStream.range(0, 3)
                .boxed()
                .flatMap(node -> Workload.share(node).stream())
                .distinct()
                .count())
        .isEqualTo(10_000);
    assertThat(IntStream.range(0, 3).map(node -> Workload.arrivals(node, 100, 2).size()).sum())
        .isEqualTo(200);
    assertThat(Workload.arrivals(1, 100, 2)).isEqualTo(Workload.arrivals(1, 100, 2));
    assertThat(Workload.arrivals(1, 100, 2).stream().map(Workload.Arrival::nanos)).isSorted();
  }

  @Test
  void percentilesAreTakenOverTheReadsOfAllNodesTogether() {
    ReadTally quick = new ReadTally(1, 0, 0, List.of(period(2, Collections.nCopies(95, 1000))));
    ReadTally slow = new ReadTally(3, 0, 0, List.of(period(4, Collections.nCopies(5, 50_000))));

    ReadTally all = ReadTally.sum(List.of(slow, quick));

    assertThat(all.from(0).percentile(95)).isEqualTo(1);
    assertThat(all.from(0).percentile(99)).isEqualTo(50);
    assertThat(all.peak()).isEqualTo(6);
    assertThat(all.fillQueries()).isEqualTo(4);
  }

  @Test
  void onlyTheSlidingPeakHoldsABurstThatStraddlesTwoSeconds() {
    Period first = new Period(List.of(100, 900, 950), List.of());
    Period second = new Period(List.of(1050, 1100, 1900), List.of());

    ReadTally tally = new ReadTally(0, 0, 0, List.of(first, second));

    assertThat(tally.peak()).isEqualTo(3);
    assertThat(tally.slidingPeak()).isEqualTo(4);
  }

  @Test
  void theFillCountsAsQueriesButNotAsAPeak() {
    ExpiryOutcome outcome = outcome(300, 0);

    assertThat(outcome.timesFewerQueries()).isEqualTo(120_000.0 / (10_000 + 300 + 119 * 10));
    assertThat(outcome.peakShare()).isEqualTo(300.0 / 900);
    assertThat(outcome.meetsGoals()).isTrue();
  }

  @Test
  void latencyLeavesOutTheTimeInWhichNoFilledValueNeedHaveExpired() {
    assertThat(outcome(300, 0).p95Saving()).isCloseTo(1 - 7.0 / 70, within(1e-9));
  }

  @Test
  void aMissedGoalOrAFailedReadFailsTheRun() {
    assertThat(ExpiryReport.of(outcome(301, 0)))
        .contains("at least 8x: met", "at most a third: MISSED");
    assertThat(outcome(301, 0).meetsGoals()).isFalse();
    assertThat(outcome(300, 1).meetsGoals()).isFalse();
  }

  @Test
  void theChartHasALineForEachContenderInEachPanelOnOneScale() throws Exception {
    Document svg =
        DocumentBuilderFactory.newInstance()
            .newDocumentBuilder()
            .parse(new InputSource(new StringReader(Chart.draw(outcome(300, 0)))));

    assertThat(svg.getElementsByTagName("polyline").getLength()).isEqualTo(9);
    assertThat(svg.getDocumentElement().getTextContent())
        .contains("No cache", "Plain ttl", "Corral", "queries a second", "p95", "p99", "(ms)");
    // The axis runs from 0 at y = 320 to 1,000 at y = 150.
    assertThat(
            ((Element) svg.getElementsByTagName("polyline").item(1))
                .getAttribute("points")
                .split(" ", -1))
        .hasSize(120)
        .contains("463.3,167.0");
  }

  @Test
  void anAxisHasAtMostFiveRoundSteps() {
    assertThat(List.of(0.0, 72.0, 100.0, 101.0, 2100.0))
        .map(Chart::step)
        .containsExactly(1, 20, 20, 50, 500);
  }

  private static Period period(int queries, List<Integer> micros) {
    return new Period(Collections.nCopies(queries, 0), micros);
  }

  private static ExpiryOutcome outcome(int corralsPeak, int failed) {
    return new ExpiryOutcome(
        1000,
        Map.of(
            Strategy.NO_CACHE, new ReadTally(0, 0, 0, seconds(1000, 1000, 70_000)),
            Strategy.PLAIN_TTL, new ReadTally(10_000, 0, 0, seconds(10, 900, 60_000)),
            Strategy.CORRAL, new ReadTally(10_000, 0, failed, seconds(10, corralsPeak, 7000))));
  }

  /** A first minute whose reads are all slow, so that counting it would show. */
  private static List<Period> seconds(int queries, int peak, int micros) {
    List<Period> seconds =
        new ArrayList<>(Collections.nCopies(60, period(queries, List.of(99_000))));
    seconds.add(period(peak, List.of(micros)));
    seconds.addAll(Collections.nCopies(59, period(queries, List.of(micros))));
    return seconds;
  }
}
