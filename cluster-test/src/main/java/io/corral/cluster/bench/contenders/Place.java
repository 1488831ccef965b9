package io.corral.cluster.bench.contenders;

import java.util.List;

/** Where one measured JVM finds Redis and, if it uses the event bus, the others. */
public record Place(int index, String redis, String cluster, int memberPort, int firstMember) {

  static Place parse(String text) {
    String[] words = text.split("@", -1);
    return new Place(
        Integer.parseInt(words[0]),
        words[1],
        words[2],
        Integer.parseInt(words[3]),
        Integer.parseInt(words[4]));
  }

  /** As one argument of a command line. */
  public String text() {
    return String.join("@", List.of("" + index, redis, cluster, "" + memberPort, "" + firstMember));
  }
}
