package io.corral.cluster.demo;

import static io.corral.cluster.demo.Prometheus.objects;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.cluster.http.Endpoint;
import io.corral.cluster.outbox.PriceList;
import io.corral.testing.Checkout;
import io.corral.testing.Ports;
import io.corral.testing.Processes;
import io.corral.testing.Wait;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/**
 * The shipped dashboard and alerts, against a Prometheus that scrapes the demo's nodes under its
 * traffic. The demo has no outbox, edge or audit, so one node with them is scraped too.
 */
class MonitoringTest {
  private static final Pattern SELECTOR = Pattern.compile("([\\w:]*corral_[\\w:]+)(?:\\{[^}]*})?");
  private static final Pattern GROUPING =
      Pattern.compile("by \\(([^)]+)\\) \\((?:\\w+\\()?(" + SELECTOR + ")");
  private static final Pattern LEGEND_LABEL = Pattern.compile("\\{\\{(\\w+)}}");
  private static final Pattern LABEL_VALUES = Pattern.compile("label_values\\((.+), (\\w+)\\)");

  private static Processes processes;
  private static Processes outboxProcesses;
  private static Vertx vertx;
  private static String traffic;
  private static PriceList priceList;
  private static Prometheus prometheus;

  @BeforeAll
  static void scrapeTheDemo() throws IOException {
    processes = new Processes("monitoring");
    vertx = Vertx.vertx();
    Shop shop = Shop.open(vertx, processes);
    traffic =
        Wait.result(
            vertx.deployVerticle(
                context -> {
                  Bustle.start(context, shop);
                  return Future.succeededFuture();
                }));
    outboxProcesses = new Processes("monitoring-outbox");
    priceList = new PriceList(outboxProcesses, 1, "--fsync=off", "--wal_level=logical");
    List<Endpoint> nodes = new ArrayList<>(shop.nodes());
    PriceList.Node audited =
        priceList.addNode(
            /* relay= */ true,
            "    audit: {perSecond: 1}",
            "changes: {url: \"%s\", password: \"%s\", tables: {products: {caches: [product]}}}"
                .formatted(priceList.postgres().url(), priceList.postgres().password()),
            "edges: [{type: varnish, url: \"http://127.0.0.1:" + Ports.free() + "\"}]");
    nodes.add(audited.http());
    prometheus = Prometheus.scraping(vertx, processes, nodes);
    for (String sign :
        List.of(
            "count(count_over_time(corral_lease_held[5m]) >= 2) == " + nodes.size(),
            "corral_outbox_backlog",
            "corral_changes_wal_bytes >= 0",
            "count_over_time(corral_changes_transactions_total[5m]) >= 2",
            "rate(corral_confirmation_duration_seconds_count[5m]) > 0",
            "rate(corral_load_duration_seconds_count[5m]) > 0",
            "job_cache_le:corral_nonlocal_read_duration_seconds_bucket:rate5m > 0",
            "job_cache:corral_reads:rate5m > 0",
            "rate(corral_value_age_seconds_count{source=\"local\"}[5m]) > 0",
            "job:corral_outbox_backlog:max")) {
      prometheus.process().await("has " + sign, () -> !prometheus.query(sign).isEmpty());
    }
    // Only now, so that Prometheus sees the count rise.
    Wait.result(audited.price(1));
    String checked = "increase(corral_audit_total[5m]) > 0";
    prometheus.process().await("has a check", () -> !prometheus.query(checked).isEmpty());
  }

  @AfterAll
  static void stop() {
    if (traffic != null) {
      Wait.result(vertx.undeploy(traffic));
    }
    Wait.result(vertx.close());
    if (priceList != null) {
      priceList.close();
      outboxProcesses.close();
    }
    processes.close();
  }

  @Test
  void everyPanelsQueriesReturnSeriesWithTheLabelsOfTheirLegends() throws IOException {
    List<JsonObject> targets =
        objects(dashboard().getJsonArray("panels")).stream()
            .flatMap(panel -> objects(panel.getJsonArray("targets", new JsonArray())).stream())
            .toList();

    assertThat(targets)
        .isNotEmpty()
        .allSatisfy(
            target -> {
              String query = withVariables(target.getString("expr"));
              hasSeries(
                  query,
                  matches(LEGEND_LABEL, target.getString("legendFormat")).stream()
                      .map(label -> label.group(1))
                      .toArray(String[]::new));
              namesOnlyWhatExists(query);
            });
  }

  @Test
  void everyVariableHasValues() throws IOException {
    assertThat(objects(dashboard().getJsonObject("templating").getJsonArray("list")))
        .filteredOn(variable -> variable.getString("type").equals("query"))
        .isNotEmpty()
        .allSatisfy(
            variable -> {
              MatchResult call = matches(LABEL_VALUES, variable.getString("query")).get(0);
              hasSeries(withVariables(call.group(1)), call.group(2));
            });
  }

  @Test
  void everyRuleEvaluatesAndNamesOnlyWhatExists() {
    assertThat(prometheus.rules())
        .isNotEmpty()
        .allSatisfy(
            rule -> {
              assertThat(rule.getString("health")).as(rule.encode()).isEqualTo("ok");
              namesOnlyWhatExists(rule.getString("query"));
            });
  }

  @Test
  void everyAlertHasItsSectionOfTheRunbookAndItsCases() throws IOException {
    String runbook = Files.readString(Checkout.resolve("docs/runbook.md"));
    String cases = Files.readString(Checkout.resolve("conf/alerts-test.yaml"));

    assertThat(prometheus.rules())
        .filteredOn(rule -> rule.getString("type").equals("alerting"))
        .isNotEmpty()
        .allSatisfy(
            alert -> {
              String name = alert.getString("name");
              assertThat(alert.getJsonObject("annotations").getString("runbook"))
                  .isEqualTo("docs/runbook.md#" + name.toLowerCase(Locale.ROOT));
              assertThat(runbook).contains("\n### " + name + "\n");
              assertThat(cases)
                  .containsPattern(name + "\\s+eval_time: \\w+\\s+exp_alerts:\\s+- ")
                  .containsPattern(name + ", eval_time: \\w+, exp_alerts: \\[]");
            });
  }

  /** Each selector has series, with the labels that they are grouped by. */
  private static void namesOnlyWhatExists(String query) {
    // These have no series before Prometheus has a past. Their own selectors are checked.
    List<String> lookingBack =
        prometheus.rules().stream()
            .filter(rule -> rule.getString("query").contains(" offset "))
            .map(rule -> rule.getString("name"))
            .toList();
    assertThat(matches(SELECTOR, query))
        .as(query)
        .isNotEmpty()
        .filteredOn(selector -> !lookingBack.contains(selector.group(1)))
        .allSatisfy(selector -> hasSeries(selector.group()));
    for (MatchResult grouping : matches(GROUPING, query)) {
      hasSeries(grouping.group(2), grouping.group(1).split(", "));
    }
  }

  private static void hasSeries(String query, String... labels) {
    assertThat(prometheus.query(query))
        .as(query)
        .isNotEmpty()
        .allMatch(
            series -> series.fieldNames().containsAll(List.of(labels)),
            "has the labels " + List.of(labels));
  }

  private static String withVariables(String query) {
    return query
        .replace("$job", Prometheus.JOB)
        .replace("$cache", ".+")
        .replace("$__rate_interval", "5m");
  }

  private static List<MatchResult> matches(Pattern pattern, String text) {
    return pattern.matcher(text).results().toList();
  }

  private static JsonObject dashboard() throws IOException {
    return new JsonObject(Files.readString(Checkout.resolve("conf/grafana.json")));
  }
}
