package io.corral.spring;

import java.util.regex.Pattern;

/** Makes the names that Spring allows into ones that Corral does. */
final class Names {
  private static final Pattern NOT_ALLOWED = Pattern.compile("[^A-Za-z0-9_.-]");
  private static final int LONGEST = 64;
  private static final int DIGITS = 12;

  private Names() {}

  /** The name itself if possible. Otherwise a digest keeps it apart from others. */
  static String inCorral(String name) {
    String plain = NOT_ALLOWED.matcher(name).replaceAll("_");
    if (plain.equals(name) && !name.isEmpty() && name.length() <= LONGEST) {
      return name;
    }
    return plain.substring(0, Math.min(plain.length(), LONGEST - DIGITS - 1))
        + "-"
        + Key.digest(name).substring(0, DIGITS);
  }
}
