package io.corral.impl.key;

/**
 * The text of one class of keys. Triggers, URLs and Redis hold these texts, so no release may
 * change one.
 */
public sealed interface KeyFormat permits ScalarFormat, RecordFormat {

  /** The one text of a key of this class. Throws if it has none. */
  String write(Object key);

  /**
   * The key that a text stands for, or else it throws. It may accept other spellings too, so a text
   * is a key's own only if {@link #write} gives it back.
   */
  Object read(String text);

  /** How its texts look, for an error message. */
  String shape();
}
