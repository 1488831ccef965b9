package io.corral.changes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a reader leaves for the next, which can tell from it whether anything has been missed. Its
 * text is the format (1), the position in hex, the source's digest, and each table's, with spaces
 * between them.
 *
 * @param position every change up to it is invalidated, and the slot is confirmed no further
 * @param source a digest of the server, its timeline and the publication
 * @param tables a digest of each one's mapping and of what the catalog has of it
 */
record Checkpoint(long position, String source, Set<String> tables) {
  private static final int DIGITS = 16;
  private static final Pattern TEXT = Pattern.compile("1 (\\p{XDigit}{1,16}) (\\S+) (.+)");

  static Checkpoint of(long position, String source, List<MappedTable> tables) {
    return new Checkpoint(
        position, digest(source), Set.copyOf(tables.stream().map(Checkpoint::digest).toList()));
  }

  /** Null for none, or for a later format. */
  static @Nullable Checkpoint parse(@Nullable String text) {
    Matcher fields = TEXT.matcher(text == null ? "" : text);
    return !fields.matches()
        ? null
        : new Checkpoint(
            Long.parseUnsignedLong(fields.group(1), 16),
            fields.group(2),
            Set.copyOf(List.of(fields.group(3).split(" ", -1))));
  }

  String textAt(long later) {
    return "1 %x %s %s".formatted(later, source, tables.stream().sorted().collect(joining(" ")));
  }

  /**
   * Whether a reader that begins at {@code next} goes on from here. It does not if the slot is new
   * or was moved, or if the database has been restored or has failed over.
   *
   * @param end that of the server's WAL
   */
  boolean leadsTo(Checkpoint next, long end) {
    return source.equals(next.source) && next.position <= position && position <= end;
  }

  boolean has(MappedTable table) {
    return tables.contains(digest(table));
  }

  /** Of its fields' texts, which are the same in every JVM. */
  private static String digest(Object part) {
    String digits = UUID.nameUUIDFromBytes(part.toString().getBytes(UTF_8)).toString();
    return digits.replace("-", "").substring(DIGITS);
  }
}
