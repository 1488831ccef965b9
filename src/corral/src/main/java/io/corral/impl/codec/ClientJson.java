package io.corral.impl.codec;

import java.io.IOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Values of one type as the JSON that clients get and origins send. */
interface ClientJson<V> {
  /** Null if the JSON of the value's fields is to stand in for it. */
  JsonOutput.@Nullable Written write(V value);

  /** Reads an origin's or a client's JSON. */
  V read(byte[] json) throws IOException;

  /** Reads JSON that Corral wrote, when it is not known in which way. */
  V readWritten(byte[] json) throws IOException;

  /** Whether a value was read from JSON that has just the names that its own would have. */
  default boolean hasSameNames(V value, byte[] json) throws IOException {
    JsonOutput.Written again = write(value);
    return again != null
        && (Arrays.equals(json, again.json())
            || JsonNames.of(json).equals(JsonNames.of(again.json())));
  }
}
