package io.corral.cluster.history;

import io.corral.Source;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One line of a history. Times are {@link System#nanoTime}, which on Linux is one clock for all
 * processes. A call's {@code began} is read before it is made, and {@code ended} after its answer.
 */
public sealed interface Event {

  /** A read that was answered. */
  record Read(String node, long began, String key, int revision, Source source) implements Event {
    @Override
    public String line() {
      return join("read", node, began, key, revision, source);
    }
  }

  /** The invalidation that followed the edit of a key to a revision. */
  record Write(String node, long began, long ended, String key, int revision, boolean confirmed)
      implements Event {
    @Override
    public String line() {
      return join("write", node, began, ended, key, revision, confirmed);
    }
  }

  /** A call that failed, other than an invalidation that went unconfirmed. */
  record Failure(String node, long began, String reason) implements Event {
    @Override
    public String line() {
      return join("failure", node, began, reason.replaceAll("\\s+", " "));
    }
  }

  /** A load, as the origin saw it. */
  record Load(String node, long began, long ended) implements Event {
    @Override
    public String line() {
      return join("load", node, began, ended);
    }
  }

  /** A fault until it was lifted, and the node that was picked in case it needed one. */
  record Disturbance(String node, long began, long ended, String fault) implements Event {
    @Override
    public String line() {
      return join("fault", node, began, ended, fault);
    }
  }

  String node();

  long began();

  String line();

  static Event parse(String line) {
    String[] words = line.split("\t", -1);
    try {
      String node = words[1].intern();
      long began = Long.parseLong(words[2]);
      return switch (words[0]) {
        case "read" ->
            new Read(
                node,
                began,
                words[3].intern(),
                Integer.parseInt(words[4]),
                Source.valueOf(words[5]));
        case "write" ->
            new Write(
                node,
                began,
                Long.parseLong(words[3]),
                words[4],
                Integer.parseInt(words[5]),
                Boolean.parseBoolean(words[6]));
        case "failure" -> new Failure(node, began, words[3]);
        case "load" -> new Load(node, began, Long.parseLong(words[3]));
        case "fault" -> new Disturbance(node, began, Long.parseLong(words[3]), words[4]);
        default -> throw new IllegalArgumentException("unknown kind");
      };
    } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
      throw new IllegalArgumentException("not an event: " + line, e);
    }
  }

  private static String join(Object... words) {
    return Stream.of(words).map(Object::toString).collect(Collectors.joining("\t"));
  }
}
