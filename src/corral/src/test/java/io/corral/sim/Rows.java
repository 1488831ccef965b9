package io.corral.sim;

import io.corral.Codec;
import io.corral.impl.codec.Decoder;
import io.corral.impl.value.ValueType;
import io.corral.impl.value.Weights;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** The value of the simulated cache: the version of each row that it shows, as {@code k=1 j=2}. */
record Rows(String text) {
  static final Codec<Rows> CODEC = Codec.json(Rows.class);
  private static final ValueType TYPE = new ValueType();

  static Decoder<Rows> decoder(Weights weights) {
    return new Decoder<>(CODEC, TYPE, weights);
  }

  static Rows of(Map<String, Integer> versions) {
    return new Rows(
        versions.entrySet().stream().map(Object::toString).collect(Collectors.joining(" ")));
  }

  Map<String, Integer> versions() {
    Map<String, Integer> versions = new TreeMap<>();
    for (String row : text.split(" ", -1)) {
      int sign = row.indexOf('=');
      if (sign >= 0) {
        versions.put(row.substring(0, sign), Integer.valueOf(row.substring(sign + 1)));
      }
    }
    return versions;
  }
}
