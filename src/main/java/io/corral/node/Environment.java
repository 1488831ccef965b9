package io.corral.node;

import io.corral.impl.config.Text;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Replaces <code>${NAME}</code> in the values of a parsed file. A variable is therefore only ever
 * text: it needs no escaping, and cannot add options.
 */
final class Environment {
  private static final Pattern REFERENCE = Pattern.compile("\\$\\$\\{|\\$\\{(?:([A-Za-z_]\\w*)})?");

  private final Map<String, String> variables;

  Environment(Map<String, String> variables) {
    this.variables = variables;
  }

  JsonObject expand(JsonObject file) {
    return expandFields("", file);
  }

  private JsonObject expandFields(String prefix, JsonObject mapping) {
    JsonObject expanded = new JsonObject();
    for (String name : mapping.fieldNames()) {
      expanded.put(name, expandValue(prefix + Text.escape(name), mapping.getValue(name)));
    }
    return expanded;
  }

  private @Nullable Object expandValue(String path, @Nullable Object value) {
    if (value instanceof JsonObject mapping) {
      return expandFields(path + ".", mapping);
    }
    if (value instanceof JsonArray list) {
      JsonArray expanded = new JsonArray();
      list.forEach(item -> expanded.add(expandValue(path, item)));
      return expanded;
    }
    return value instanceof String text
        ? REFERENCE.matcher(text).replaceAll(found -> Matcher.quoteReplacement(lookUp(path, found)))
        : value;
  }

  private String lookUp(String path, MatchResult reference) {
    if (reference.group().equals("$${")) {
      return "${";
    }
    String name = reference.group(1);
    if (name == null) {
      throw new IllegalArgumentException(
          path + " has a ${ that is not a plain ${NAME}; write $${ for the characters themselves");
    }
    String value = variables.get(name);
    if (value == null) {
      throw new IllegalArgumentException(
          path + " needs the environment variable " + name + ", which is not set");
    }
    return value;
  }
}
