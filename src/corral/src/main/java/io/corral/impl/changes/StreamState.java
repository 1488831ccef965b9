package io.corral.impl.changes;

import static java.util.stream.Collectors.joining;

import java.util.Arrays;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The latest report of a stream's reader. Of two, the one with the higher number holds.
 *
 * <p>In Redis and in messages it is one text: the format (1), then the fields after the name, with
 * colons between them. Every number is 16 hex digits, so the report that holds is the greater text.
 *
 * @param asOf by Redis's clock: every change that was committed before then is invalidated
 * @param scopes those of the values that depend on the stream, or none once it has been removed
 * @param parts a hash of each thing that the reader follows
 * @param checkpoint the reader's note to the next one
 */
public record StreamState(
    String name,
    long number,
    long reader,
    long asOf,
    long maxLag,
    long[] scopes,
    long[] parts,
    String checkpoint) {

  private static final int DIGITS = 16;
  private static final Pattern TEXT =
      Pattern.compile(
          "(?s)1:" + "(\\p{XDigit}{16}):".repeat(4) + "(\\p{XDigit}*):(\\p{XDigit}*):(.*)");

  /** Returns null for a text of a later format, or of none. */
  public static @Nullable StreamState parse(String name, String text) {
    Matcher fields = TEXT.matcher(text);
    return !fields.matches()
        ? null
        : new StreamState(
            name,
            HexFormat.fromHexDigitsToLong(fields.group(1)),
            HexFormat.fromHexDigitsToLong(fields.group(2)),
            HexFormat.fromHexDigitsToLong(fields.group(3)),
            HexFormat.fromHexDigitsToLong(fields.group(4)),
            numbersOf(fields.group(5)),
            numbersOf(fields.group(6)),
            fields.group(7));
  }

  public String text() {
    return String.join(
        ":",
        "1",
        hex(number),
        hex(reader),
        hex(asOf),
        hex(maxLag),
        hex(scopes),
        hex(parts),
        checkpoint);
  }

  public boolean outranks(@Nullable StreamState other) {
    return other == null
        || number > other.number
        || (number == other.number && Long.compareUnsigned(reader, other.reader) > 0);
  }

  boolean isRemoved() {
    return scopes.length == 0;
  }

  private static String hex(long... numbers) {
    return Arrays.stream(numbers).mapToObj(HexFormat.of()::toHexDigits).collect(joining());
  }

  private static long[] numbersOf(String digits) {
    long[] numbers = new long[digits.length() / DIGITS];
    Arrays.setAll(
        numbers, i -> HexFormat.fromHexDigitsToLong(digits, i * DIGITS, (i + 1) * DIGITS));
    return numbers;
  }
}
