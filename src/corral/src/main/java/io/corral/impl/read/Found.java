package io.corral.impl.read;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.corral.CorralException;
import io.corral.LoaderFailure;
import io.corral.Source;
import io.corral.impl.coherence.Stamp;
import io.corral.impl.config.Text;
import io.corral.impl.election.Verdict;
import io.corral.impl.request.Failures;
import io.corral.impl.value.Copy;
import io.corral.impl.value.EntryFormat;
import io.corral.impl.value.Stored;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** How a flight ends, unless its loader is withdrawn. */
sealed interface Found {
  // The first byte of what a leader sends its followers. An entry follows FROM_REDIS and LOADED;
  // a stamp, then "CODE message" in UTF-8, follows FAILED.
  byte WITHHELD = 0;
  byte FROM_REDIS = 1;
  byte LOADED = 2;
  byte FAILED = 3;

  // The names of the notes that go with it: the leader's span, and its loader's failure.
  String SPAN = "span";
  String CLASS = "class";
  String MESSAGE = "message";
  String CODE = "code";

  /** A value from Redis or from the leader. Rule 4 decides which reads it may answer. */
  record Fetched(Copy copy, Source source) implements Found {}

  /**
   * A value that this node loaded.
   *
   * @param arrivals how many reads had arrived when the loader was called
   * @param noStore whether it is only for the read whose load it was
   */
  record Own(Stored stored, long arrivals, boolean noStore) implements Found {}

  /** A load, here or on the leader, that failed. It began at {@code stamp}, if it began. */
  record Failed(CorralException failure, Stamp stamp) implements Found {}

  /** The leader's result was for its own caller only. */
  record Withheld() implements Found {}

  /** The leader's reply was not understood, as from a release with another entry format. */
  record Nothing() implements Found {}

  /** The value that a flight has ended with, if any. */
  static @Nullable Stored valueOf(@Nullable Found found) {
    return found instanceof Own own
        ? own.stored
        : found instanceof Fetched fetched ? fetched.copy.stored() : null;
  }

  /** What a leader sends its followers, with the id of its span. */
  static Verdict.Result write(Found found, String span) {
    Map<String, String> notes = new HashMap<>();
    if (!span.isEmpty()) {
      notes.put(SPAN, span);
    }
    LoaderFailure thrown = found instanceof Failed failed ? failed.failure.loaderFailure() : null;
    if (thrown != null) {
      notes.put(CLASS, thrown.className());
      notes.put(MESSAGE, thrown.message());
      notes.compute(CODE, (name, none) -> thrown.code());
    }
    return new Verdict.Result(bytesOf(found), notes);
  }

  private static byte[] bytesOf(Found found) {
    if (found instanceof Fetched fetched) {
      return frame(fetched.source == Source.REDIS ? FROM_REDIS : LOADED, fetched.copy.stored());
    }
    if (found instanceof Failed failed) {
      byte[] text = (failed.failure.code() + " " + Text.reason(failed.failure)).getBytes(UTF_8);
      ByteBuffer out = ByteBuffer.allocate(1 + 2 * Long.BYTES + text.length).put(FAILED);
      return out.putLong(failed.stamp.epoch()).putLong(failed.stamp.seq()).put(text).array();
    }
    return found instanceof Own own && !own.noStore
        ? frame(LOADED, own.stored)
        : new byte[] {WITHHELD};
  }

  /** What a follower makes of that. */
  static Found read(Verdict.Result shared, Function<Stored, Copy> copyOf) {
    ByteBuffer in = ByteBuffer.wrap(shared.bytes());
    byte kind = in.hasRemaining() ? in.get() : -1;
    if (kind == WITHHELD) {
      return new Withheld();
    }
    if (kind == FAILED && in.remaining() >= 2 * Long.BYTES) {
      Stamp stamp = new Stamp(in.getLong(), in.getLong());
      return new Failed(
          Failures.parse(UTF_8.decode(in).toString(), loaderFailureIn(shared.notes())), stamp);
    }
    Stored stored = kind == LOADED || kind == FROM_REDIS ? EntryFormat.read(in) : null;
    return stored == null
        ? new Nothing()
        : new Fetched(copyOf.apply(stored), kind == LOADED ? Source.PEER : Source.REDIS);
  }

  private static @Nullable LoaderFailure loaderFailureIn(Map<String, String> notes) {
    String className = notes.get(CLASS);
    return className == null
        ? null
        : new LoaderFailure(className, notes.getOrDefault(MESSAGE, ""), notes.get(CODE));
  }

  private static byte[] frame(byte kind, Stored stored) {
    byte[] entry = EntryFormat.write(stored);
    return ByteBuffer.allocate(1 + entry.length).put(kind).put(entry).array();
  }
}
