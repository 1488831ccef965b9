package io.corral.cluster.bench.contenders;

import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/**
 * Text that is as hard to compress as a language is. A repeated pattern would flatter whoever
 * compresses.
 */
public final class Prose {
  private static final int WORDS = 20_000;

  /** Each about as often as English has it. */
  private static final String LETTERS =
      "eeeeeeeeeeeetttttttttaaaaaaaaooooooooiiiiiiinnnnnnnsssssshhhhhhrrrrrrddddllllcccuuummwwffggyyppbvk";

  private Prose() {}

  /** The same for each length: made-up words, whose frequencies follow Zipf's law. */
  public static String of(int length) {
    Random random = new Random(1);
    List<String> words = Stream.generate(() -> word(random)).limit(WORDS).toList();
    StringBuilder text = new StringBuilder();
    while (text.length() < length) {
      text.append(words.get((int) Math.pow(WORDS, random.nextDouble()) - 1));
      text.append(random.nextInt(12) == 0 ? ". " : " ");
    }
    return text.substring(0, length);
  }

  private static String word(Random random) {
    StringBuilder word = new StringBuilder();
    for (int left = 2 + random.nextInt(8); left > 0; left--) {
      word.append(LETTERS.charAt(random.nextInt(LETTERS.length())));
    }
    return word.toString();
  }
}
