package io.corral.impl.config;

import static java.util.Objects.requireNonNull;

import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The limits on what users pass. Each check throws an {@link IllegalArgumentException}. */
public final class Limits {
  private static final int KEY_BYTES = 1024;
  public static final int TAG_BYTES = 256;
  public static final int TAGS_AN_ENTRY = 4096;
  public static final int INVALIDATION_ITEMS = 100_000;
  public static final int KEYS_A_READ = 10_000;
  public static final int KEYS_A_WARMING = 100_000;

  /** The greatest {@code maxValueSize}. */
  public static final long VALUE_BYTES = 256 * Sizes.MB;

  /** How often a written value is held on its way: as its own bytes, and in two buffers. */
  public static final int COPIES_OF_A_WRITE = 3;

  private static final Pattern NAME = Pattern.compile("[A-Za-z0-9_.-]{1,64}");

  private Limits() {}

  public static String key(@Nullable String key) {
    return text("key", key, KEY_BYTES);
  }

  public static String tag(@Nullable String tag) {
    return text("tag", tag, TAG_BYTES);
  }

  public static String name(String what, @Nullable String name) {
    if (name == null || !NAME.matcher(name).matches()) {
      throw new IllegalArgumentException(
          what + " is " + Text.quote(name) + "; it must be 1 to 64 letters, digits, _, . or -");
    }
    return name;
  }

  public static int between(String name, int value, int least, int most) {
    if (value < least || value > most) {
      throw new IllegalArgumentException(
          name + " is " + value + "; it must be from " + least + " to " + most);
    }
    return value;
  }

  public static String notBlank(String name, String value) {
    if (requireNonNull(value, name).isBlank()) {
      throw new IllegalArgumentException(name + " is empty; give a value, or leave it out");
    }
    return value;
  }

  /** Refuses a file's content in place of its path, since paths show in errors and the status. */
  public static String path(String name, String path) {
    if (notBlank(name, path).contains("-----") || path.chars().anyMatch(Character::isISOControl)) {
      throw new IllegalArgumentException(name + " must be a file's path, not its content");
    }
    return path;
  }

  public static void refuseIf(boolean fault, String message) {
    if (fault) {
      throw new IllegalArgumentException(message);
    }
  }

  private static String text(String what, @Nullable String text, int mostBytes) {
    if (text == null || text.isEmpty()) {
      throw new IllegalArgumentException(what + " is " + (text == null ? "missing" : "empty"));
    }
    if (text.length() > mostBytes || utf8Length(what, text) > mostBytes) {
      throw new IllegalArgumentException(
          what + " " + Text.quote(text) + " is longer than the limit of " + mostBytes + " bytes");
    }
    return text;
  }

  private static int utf8Length(String what, String text) {
    int bytes = 0;
    int i = 0;
    while (i < text.length()) {
      int point = text.codePointAt(i);
      if (point >= Character.MIN_SURROGATE && point <= Character.MAX_SURROGATE) {
        // In UTF-8 it would turn into "?", and so into another key.
        throw new IllegalArgumentException(
            what + " " + Text.quote(text) + " is not well-formed Unicode");
      }
      bytes += point < 0x80 ? 1 : point < 0x800 ? 2 : point < 0x10000 ? 3 : 4;
      i += Character.charCount(point);
    }
    return bytes;
  }
}
