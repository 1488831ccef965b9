package io.corral.cluster.scale;

import io.corral.cluster.workload.Trace;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** What the command line asks for. A quick job only tries a part out: its figures mean little. */
record Job(Part part, boolean quick, List<String> trace, Duration soak) {
  enum Part {
    HITS,
    INVALIDATIONS,
    DOORS,
    GROWTH,
    HEAP,
    SOAK
  }

  /** Throws {@link IllegalArgumentException} with a message for the user. */
  static Job parse(List<String> arguments) {
    Iterator<String> words = arguments.iterator();
    Part part = part(words.hasNext() ? words.next() : "");
    boolean quick = arguments.contains("--quick");
    List<String> trace = List.of();
    Duration soak = quick ? Duration.ofSeconds(15) : Duration.ofMinutes(15);
    while (words.hasNext()) {
      String word = words.next();
      if (word.equals("--trace") && part == Part.INVALIDATIONS) {
        trace = Trace.read(Path.of(valueOf(word, words)));
      } else if (word.equals("--minutes") && part == Part.SOAK) {
        soak = minutes(valueOf(word, words));
      } else if (!word.equals("--quick")) {
        throw new IllegalArgumentException(
            arguments.get(0) + " has no option " + word + "; try --help");
      }
    }
    return new Job(part, quick, trace, soak);
  }

  /** How much of something to do. */
  int scaled(int full) {
    return quick ? Math.max(1, full / 50) : full;
  }

  Rounds rounds() {
    return quick ? new Rounds(1, 1) : new Rounds(2, 5);
  }

  private static Part part(String name) {
    return Stream.of(Part.values())
        .filter(part -> part.name().toLowerCase(Locale.ROOT).equals(name))
        .findFirst()
        .orElseThrow(() -> new IllegalArgumentException("unknown part " + name + "; try --help"));
  }

  private static String valueOf(String option, Iterator<String> words) {
    if (!words.hasNext()) {
      throw new IllegalArgumentException(option + " needs a value; try --help");
    }
    return words.next();
  }

  private static Duration minutes(String text) {
    if (!text.matches("[1-9][0-9]{0,3}")) {
      throw new IllegalArgumentException(
          "--minutes is \"" + text + "\"; give a whole number from 1 to 9999");
    }
    return Duration.ofMinutes(Integer.parseInt(text));
  }
}
