package io.corral.cluster.history;

import io.corral.Source;
import io.corral.WriteMode;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One line of a history. Times are {@link System#nanoTime}, which on Linux is one clock for all
 * processes. A call's {@code began} is read before it is made, and {@code ended} after its answer.
 */
public sealed interface Event {
  /** The value of a removal, and of a key that the origin does not have. */
  long ABSENT = 0;

  /** An edit of a key to a revision, which no later read may miss if it is confirmed. */
  sealed interface Edit extends Event {
    long ended();

    String key();

    int revision();

    boolean confirmed();
  }

  /** An event of one key of a cache that has a writer. Each put has a value of its own. */
  sealed interface OfStock extends Event {
    WriteMode mode();

    String key();
  }

  /** How a put or a removal ended. */
  enum Fate {
    ACCEPTED,
    UNCONFIRMED,
    FAILED
  }

  /** A read that was answered. */
  record Read(String node, long began, String key, int revision, Source source) implements Event {
    @Override
    public String line() {
      return join("read", node, began, key, revision, source);
    }
  }

  /** An {@code update}, or the invalidation that followed an edit. */
  record Write(String node, long began, long ended, String key, int revision, boolean confirmed)
      implements Edit {
    @Override
    public String line() {
      return join("write", node, began, ended, key, revision, confirmed);
    }
  }

  /** An edit in PostgreSQL. It is confirmed if its outbox row was seen to be gone at its end. */
  record Commit(String node, long began, long ended, String key, int revision, boolean confirmed)
      implements Edit {
    @Override
    public String line() {
      return join("commit", node, began, ended, key, revision, confirmed);
    }
  }

  /** A key's new revision, from a commit that only the change stream invalidates. */
  record Change(String node, long began, long ended, String key, int revision) implements Event {
    @Override
    public String line() {
      return join("change", node, began, ended, key, revision);
    }
  }

  /**
   * A call of {@code barrier()}. If it passed, it confirms each change that ended before it began.
   */
  record Barrier(String node, long began, long ended, boolean passed) implements Event {
    @Override
    public String line() {
      return join("barrier", node, began, ended, passed);
    }
  }

  /** A load from PostgreSQL, or an edit in it, that failed. Only an {@link Outage} excuses it. */
  record FailedQuery(String node, long began, long ended, String reason) implements Event {
    @Override
    public String line() {
      return join("query", node, began, ended, reason.replaceAll("\\s+", " "));
    }
  }

  /** A time in which PostgreSQL was down. */
  record Outage(String node, long began, long ended) implements Event {
    @Override
    public String line() {
      return join("outage", node, began, ended);
    }
  }

  /** A put or a removal, noted before the call: it may take effect though its node is killed. */
  record Offer(String node, long began, WriteMode mode, String key, long value) implements OfStock {
    @Override
    public String line() {
      return join("offer", node, began, mode, key, value);
    }
  }

  /** The answer to the offer that began at the same time. */
  record Receipt(String node, long began, long ended, WriteMode mode, String key, Fate fate)
      implements OfStock {
    @Override
    public String line() {
      return join("receipt", node, began, ended, mode, key, fate);
    }
  }

  /** A read of a cache with a writer that was answered. */
  record Lookup(String node, long began, long ended, WriteMode mode, String key, long value)
      implements OfStock {
    @Override
    public String line() {
      return join("lookup", node, began, ended, mode, key, value);
    }
  }

  /** A put or a removal, as the origin got it. */
  record Arrival(String node, long began, WriteMode mode, String key, String id, long value)
      implements OfStock {
    @Override
    public String line() {
      return join("arrival", node, began, mode, key, id, value);
    }
  }

  /** A wait that ended when Redis had no queued write. */
  record Drain(String node, long began, long ended) implements Event {
    @Override
    public String line() {
      return join("drain", node, began, ended);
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
        case "commit" ->
            new Commit(
                node,
                began,
                Long.parseLong(words[3]),
                words[4],
                Integer.parseInt(words[5]),
                Boolean.parseBoolean(words[6]));
        case "change" ->
            new Change(node, began, Long.parseLong(words[3]), words[4], Integer.parseInt(words[5]));
        case "barrier" ->
            new Barrier(node, began, Long.parseLong(words[3]), Boolean.parseBoolean(words[4]));
        case "query" -> new FailedQuery(node, began, Long.parseLong(words[3]), words[4]);
        case "outage" -> new Outage(node, began, Long.parseLong(words[3]));
        case "offer" ->
            new Offer(node, began, WriteMode.valueOf(words[3]), words[4], Long.parseLong(words[5]));
        case "receipt" ->
            new Receipt(
                node,
                began,
                Long.parseLong(words[3]),
                WriteMode.valueOf(words[4]),
                words[5],
                Fate.valueOf(words[6]));
        case "lookup" ->
            new Lookup(
                node,
                began,
                Long.parseLong(words[3]),
                WriteMode.valueOf(words[4]),
                words[5].intern(),
                Long.parseLong(words[6]));
        case "arrival" ->
            new Arrival(
                node,
                began,
                WriteMode.valueOf(words[3]),
                words[4],
                words[5],
                Long.parseLong(words[6]));
        case "drain" -> new Drain(node, began, Long.parseLong(words[3]));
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
