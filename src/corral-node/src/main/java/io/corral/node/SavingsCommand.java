package io.corral.node;

import io.corral.ErrorCode;
import io.corral.impl.config.Text;
import io.corral.impl.findings.ClusterStatus;
import io.corral.impl.web.Problem;
import io.corral.node.view.Savings;
import io.corral.node.view.Traffic;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code corral savings --origin-cost COST --redis-cost COST}. */
@Command(
    name = "savings",
    description = {
      "Estimate the monthly saving: cost x share of reads avoided - Redis.",
      "The share is measured over all nodes, each since its start."
    })
@SuppressWarnings("NullAway.Init") // Picocli sets the fields.
final class SavingsCommand extends ClientCommand {
  private static final Pattern AMOUNT = Pattern.compile("\\d{1,12}(?:\\.\\d{1,2})?");

  @Parameters(paramLabel = "CACHE", description = "The caches that the cost is for. Default: all")
  List<String> caches = new ArrayList<>();

  @Option(
      names = "--origin-cost",
      required = true,
      paramLabel = "COST",
      description = "Required: what these reads would cost a month with no cache.")
  String originCost;

  @Option(
      names = "--redis-cost",
      required = true,
      paramLabel = "COST",
      description = "Required: what Redis costs a month, in the same currency.")
  String redisCost;

  @Override
  Exit run(NodeClient node) throws InterruptedException {
    BigDecimal origin = amount("--origin-cost", originCost);
    BigDecimal redis = amount("--redis-cost", redisCost);
    ClusterStatus status = node.status();
    Map<String, Traffic> byCache = new TreeMap<>();
    for (String cache : caches.isEmpty() ? status.caches() : caches) {
      if (!status.caches().contains(cache)) {
        throw new CommandFailure(
            Problem.of(ErrorCode.UNKNOWN_CACHE, undeclared(cache, status.caches())));
      }
      byCache.put(cache, Traffic.of(status, cache));
    }
    if (byCache.values().stream().allMatch(traffic -> traffic.reads() == 0)) {
      throw new CommandFailure(
          Exit.FAILED, "no read has been counted yet; ask again after some real traffic");
    }
    warnOfSilent(status.silentNodes());
    Savings savings = new Savings(byCache, origin, redis);
    return report(savings.toJson().put("silentNodes", status.silentNodes()), savings.lines());
  }

  private static BigDecimal amount(String option, String text) {
    if (!AMOUNT.matcher(text).matches()) {
      throw new IllegalArgumentException(
          option + " is " + Text.quote(text) + "; write a plain amount, such as 1200 or 89.50");
    }
    return new BigDecimal(text);
  }
}
