package io.corral.node;

import io.corral.CorralException;
import io.corral.impl.config.Sizes;
import io.corral.impl.config.Text;
import io.corral.impl.request.Requests;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** A file with one key a line. */
final class KeyFile {
  private static final int MOST_BYTES = (int) (64 * Sizes.MB);
  private static final Pattern BLANK = Pattern.compile("[\\s\\p{Z}]*");

  /** A key may hold these, but in a file they are nearly always a slip that nobody can see. */
  private static final Pattern UNSEEN = Pattern.compile("^\\p{Z}|\\p{Z}\\z|[\\p{Cc}\\x{FEFF}]");

  private KeyFile() {}

  /** Returns the keys in order, without repeats, or throws for the first fault. */
  static List<String> read(Path path) {
    try {
      return keysOf(TextFile.read(path, MOST_BYTES));
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(path + ": " + Text.reason(e), e);
    }
  }

  private static List<String> keysOf(String text) {
    Set<String> keys = new LinkedHashSet<>();
    Iterator<String> lines = text.lines().iterator();
    for (int number = 1; lines.hasNext(); number++) {
      String line = lines.next();
      if (!BLANK.matcher(line).matches()) {
        keys.add(keyOf(line, number));
      }
    }
    if (keys.isEmpty()) {
      throw new IllegalArgumentException("the file has no keys; write one on each line");
    }
    return List.copyOf(keys);
  }

  private static String keyOf(String line, int number) {
    if (UNSEEN.matcher(line).find()) {
      throw new IllegalArgumentException(
          "line %s: key %s has a space at one end, or a control character; write only the key"
              .formatted(number, Text.quote(line)));
    }
    try {
      return Requests.key(line);
    } catch (CorralException e) {
      throw new IllegalArgumentException("line " + number + ": " + Text.reason(e), e);
    }
  }
}
