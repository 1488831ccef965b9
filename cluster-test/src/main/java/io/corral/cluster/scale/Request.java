package io.corral.cluster.scale;

import java.util.List;

/** What the command line asks for. */
record Request(Part part, boolean quick) {
  enum Part {
    HEAP
  }

  static Request parse(List<String> words) {
    for (String word : words.subList(1, words.size())) {
      if (!word.equals("--quick")) {
        throw new IllegalArgumentException("unknown argument " + word + "; try --help");
      }
    }
    return new Request(Part.HEAP, words.contains("--quick"));
  }
}
