package io.corral.impl.value;

import java.util.List;

/**
 * How a codec must read a value's bytes. Clients on the bus and over HTTP get the bytes alone.
 *
 * @param detail what the JSON codec needs besides the bytes to give back the very same value;
 *     nearly always empty
 */
public record Encoding(Kind kind, byte[] detail) {
  private static final List<Kind> KINDS = List.of(Kind.values());
  private static final List<Encoding> WITHOUT_DETAIL =
      KINDS.stream().map(kind -> new Encoding(kind, new byte[0])).toList();

  public static final Encoding PLAIN = of(Kind.PLAIN);

  /** Entries and queued writes hold a kind's position in this list. */
  public enum Kind {
    /** Any bytes that the JSON codec did not write, such as an origin's. */
    PLAIN,
    /** From an entry of format 1, whose JSON may have lost a part of the value. */
    OLD_ENTRY,
    /** From a queued write that does not name its encoding. */
    OLD_WRITE,
    /** JSON that is read straight into a value's fields. */
    FIELDS,
    /** The same, with ids for objects and without {@code @JsonFormat}. */
    BARE_FIELDS,
    /** JSON of a class that only its own constructors and setters can put together. */
    ACCESSORS
  }

  public static Encoding of(Kind kind) {
    return WITHOUT_DETAIL.get(KINDS.indexOf(kind));
  }

  /** Throws an {@code IndexOutOfBoundsException} if this release knows no kind of that code. */
  public static Encoding of(int code, byte[] detail) {
    Encoding known = WITHOUT_DETAIL.get(code);
    return detail.length == 0 ? known : new Encoding(known.kind, detail);
  }

  public byte code() {
    return (byte) KINDS.indexOf(kind);
  }
}
