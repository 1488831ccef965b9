package io.corral.cluster.bench.harness;

import io.corral.cluster.workload.Trace;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A command line. A fault in it is an {@link IllegalArgumentException} for the user to read. */
public final class Arguments {
  private static final int MOST = 9999;

  private final List<String> names = new ArrayList<>();
  private final List<String> options = new ArrayList<>();
  private final Map<String, Integer> numbers = new HashMap<>();
  private List<String> only = List.of();
  private List<String> trace = List.of();

  private Arguments() {}

  public static Arguments parse(List<String> line) {
    Arguments parsed = new Arguments();
    for (Deque<String> words = new ArrayDeque<>(line); !words.isEmpty(); ) {
      String word = words.remove();
      (word.startsWith("-") ? parsed.options : parsed.names).add(word);
      switch (word) {
        case "--json", "--profile", "--quick" -> {}
        case "--warmups" -> parsed.addNumber(word, value(word, words), 0);
        case "--rounds", "--minutes" -> parsed.addNumber(word, value(word, words), 1);
        case "--rate" -> parsed.addNumber(word, value(word, words), 100);
        case "--only" -> parsed.only = List.of(value(word, words).split(",", -1));
        case "--trace" -> parsed.trace = Trace.read(Path.of(value(word, words)));
        default -> {
          if (word.startsWith("-")) {
            throw unknown(word);
          }
        }
      }
    }
    return parsed;
  }

  public void requireOnly(String command, List<String> allowed) {
    for (String option : options) {
      if (!allowed.contains(option)) {
        throw new IllegalArgumentException(
            "%s has no option %s; %1$s takes only %s"
                .formatted(command, option, String.join(", ", allowed)));
      }
    }
  }

  /** The words that are no options. */
  public List<String> names() {
    return names;
  }

  public boolean has(String option) {
    return options.contains(option);
  }

  public int number(String option, int otherwise) {
    return numbers.getOrDefault(option, otherwise);
  }

  /** The names that {@code --only} gives, or none. */
  public List<String> only() {
    return only;
  }

  /** The keys in the file that {@code --trace} gives, or none. */
  public List<String> trace() {
    return trace;
  }

  static IllegalArgumentException unknown(String word) {
    return new IllegalArgumentException("unknown argument \"" + word + "\"; try --help");
  }

  private static String value(String option, Deque<String> words) {
    if (words.isEmpty()) {
      throw new IllegalArgumentException(option + " needs a value; try --help");
    }
    return words.remove();
  }

  private void addNumber(String option, String value, int least) {
    if (!value.matches("[0-9]{1,4}") || Integer.parseInt(value) < least) {
      throw new IllegalArgumentException(
          "%s is \"%s\"; give a whole number from %d to %d".formatted(option, value, least, MOST));
    }
    numbers.put(option, Integer.valueOf(value));
  }
}
