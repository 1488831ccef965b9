package io.corral.impl.write;

import io.corral.CorralException;
import io.corral.ErrorCode;
import io.corral.impl.config.Text;
import java.util.Comparator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A place in a queue. It has the form of a Redis stream's id. */
public record Place(long millis, long seq) implements Comparable<Place> {
  /** Before every write. */
  public static final Place START = new Place(0, 0);

  private static final Pattern FORM = Pattern.compile("(\\d{1,18})-(\\d{1,18})");
  private static final Comparator<Place> ORDER =
      Comparator.comparingLong(Place::millis).thenComparingLong(Place::seq);

  public static Place parse(String text) {
    Matcher parts = FORM.matcher(text);
    if (!parts.matches()) {
      throw new CorralException(
          ErrorCode.BAD_REQUEST, "after is " + Text.quote(text) + "; give a dead letter's cursor");
    }
    return new Place(Long.parseLong(parts.group(1)), Long.parseLong(parts.group(2)));
  }

  @Override
  public int compareTo(Place other) {
    return ORDER.compare(this, other);
  }

  @Override
  public String toString() {
    return millis + "-" + seq;
  }
}
