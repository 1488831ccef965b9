package io.corral.impl.codec;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;

/**
 * The names at every depth of some JSON. An array's items are merged, as a set may reorder them.
 */
record JsonNames(Map<String, JsonNames> names) {
  static JsonNames of(byte[] json) throws IOException {
    JsonNames all = new JsonNames(new HashMap<>());
    try (JsonParser in = JsonValues.FACTORY.createParser(json)) {
      in.nextToken();
      all.add(in);
    }
    return all;
  }

  boolean include(JsonNames others) {
    return others.names.entrySet().stream()
        .allMatch(
            other -> {
              JsonNames own = names.get(other.getKey());
              return own != null && own.include(other.getValue());
            });
  }

  private void add(JsonParser in) throws IOException {
    if (in.isExpectedStartArrayToken()) {
      while (in.nextToken() != JsonToken.END_ARRAY) {
        add(in);
      }
    } else if (in.isExpectedStartObjectToken()) {
      JsonNames into = this;
      for (String name = in.nextFieldName(); name != null; name = in.nextFieldName()) {
        if (in.nextToken() == JsonToken.VALUE_STRING && name.equals(SealedTypes.PROPERTY)) {
          // One permitted class's names must not stand in for another's.
          into = within(name + "=" + in.getText());
        } else {
          into.within(name).add(in);
        }
      }
    }
  }

  private JsonNames within(String name) {
    return names.computeIfAbsent(name, first -> new JsonNames(new HashMap<>()));
  }
}
