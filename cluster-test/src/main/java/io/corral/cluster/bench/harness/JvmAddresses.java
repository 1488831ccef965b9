package io.corral.cluster.bench.harness;

import java.util.stream.Stream;

/**
 * Where a measured JVM finds Redis and the other JVMs, and where it takes commands. It uses only
 * the JDK, since a peer's classpath has no Vert.x.
 */
public record JvmAddresses(
    int index,
    String redis,
    String cluster,
    int memberPort,
    int firstMember,
    int commandPort,
    int busPort,
    int advertisedBusPort) {

  /** Begins a JVM of a {@link Trio}, whose first argument is its place. */
  public static JvmAddresses take(String[] arguments) {
    // A client's threads would keep a JVM alive that has failed to start.
    Thread.currentThread()
        .setUncaughtExceptionHandler(
            (thread, failure) -> {
              System.err.println(failure + ", caused by " + failure.getCause());
              Runtime.getRuntime().halt(1);
            });
    return parse(arguments[0]);
  }

  public static JvmAddresses parse(String text) {
    String[] words = text.split("@", -1);
    int[] ports = Stream.of(words).skip(3).mapToInt(Integer::parseInt).toArray();
    return new JvmAddresses(
        Integer.parseInt(words[0]),
        words[1],
        words[2],
        ports[0],
        ports[1],
        ports[2],
        ports[3],
        ports[4]);
  }

  /** As one argument of a command line. */
  public String text() {
    return String.join(
        "@",
        "" + index,
        redis,
        cluster,
        "" + memberPort,
        "" + firstMember,
        "" + commandPort,
        "" + busPort,
        "" + advertisedBusPort);
  }
}
