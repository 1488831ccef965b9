package io.corral.cluster.bench.overload;

import static io.corral.cluster.bench.harness.MarkdownTable.whole;
import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * What came of some calls.
 *
 * @param sources where the answers of single reads were found
 * @param errors how often each code was given
 * @param faults examples of what must never happen, such as a wrong answer
 */
record CallSummary(
    long calls,
    long answers,
    Map<String, Long> sources,
    Map<String, Long> errors,
    long loads,
    List<String> faults) {

  static final CallSummary NONE = new CallSummary(0, 0, Map.of(), Map.of(), 0, List.of());

  CallSummary plus(CallSummary other) {
    return new CallSummary(
        calls + other.calls,
        answers + other.answers,
        sum(sources, other.sources),
        sum(errors, other.errors),
        loads + other.loads,
        Stream.concat(faults.stream(), other.faults.stream()).toList());
  }

  static String describe(Map<String, Long> counts) {
    return new TreeMap<>(counts)
        .entrySet().stream()
            .map(count -> whole((double) count.getValue()) + " " + count.getKey())
            .collect(joining(", "));
  }

  private static Map<String, Long> sum(Map<String, Long> some, Map<String, Long> others) {
    Map<String, Long> sum = new TreeMap<>(some);
    others.forEach((name, count) -> sum.merge(name, count, Long::sum));
    return sum;
  }
}
