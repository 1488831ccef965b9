package io.corral.node;

import io.corral.impl.config.Sizes;
import io.corral.impl.config.Text;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Replaces <code>${NAME}</code> and <code>${file:PATH}</code> in the values of a parsed file. What
 * they stand for is therefore only ever text: it needs no escaping, and cannot add options.
 */
record Environment(Map<String, String> variables) {
  /** A path may itself read variables, as in <code>${file:${SECRETS}/token}</code>. */
  private static final Pattern REFERENCE =
      Pattern.compile(
          "\\$\\$\\{|\\$\\{(?:([A-Za-z_]\\w*)}|file:((?:[^${}]++|\\$\\{\\w+}|\\$)++)})?");

  private static final Pattern LAST_LINE_BREAKS = Pattern.compile("(?<![\\r\\n])[\\r\\n]++\\z");
  private static final int MOST_FILE_BYTES = (int) (64 * Sizes.KB);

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
    return value instanceof String text ? expandText(path, text) : value;
  }

  private String expandText(String path, String text) {
    return REFERENCE
        .matcher(text)
        .replaceAll(found -> Matcher.quoteReplacement(lookUp(path, found)));
  }

  private String lookUp(String path, MatchResult reference) {
    if (reference.group().equals("$${")) {
      return "${";
    }
    if (reference.group(2) != null) {
      return read(path, expandText(path, reference.group(2).strip()));
    }
    String name = reference.group(1);
    if (name == null) {
      throw new IllegalArgumentException(
          path
              + " has a ${ that is not a plain ${NAME} or ${file:PATH}; write $${ for"
              + " the characters themselves");
    }
    String value = variables.get(name);
    if (value == null) {
      throw new IllegalArgumentException(
          path + " needs the environment variable " + name + ", which is not set");
    }
    return value;
  }

  private static String read(String path, String file) {
    String needs = path + " needs the file " + Text.quote(file) + ": ";
    String text;
    try {
      text = TextFile.read(Path.of(file), MOST_FILE_BYTES);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(needs + Text.reason(e));
    }
    if (text.isBlank()) {
      throw new IllegalArgumentException(needs + "the file is empty");
    }
    return LAST_LINE_BREAKS.matcher(text).replaceFirst("");
  }
}
