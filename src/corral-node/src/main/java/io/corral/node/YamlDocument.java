package io.corral.node;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.dataformat.yaml.YAMLFactory;
import com.fasterxml.jackson.dataformat.yaml.YAMLParser;
import io.corral.impl.config.Text;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.reader.ReaderException;

/**
 * Parses YAML into mappings, lists and text. Numbers stay as they were typed, so a password of
 * {@code 0123} is not turned into 83. No error quotes a value, which may be a secret.
 */
record YamlDocument(YAMLParser parser) {
  private static final Pattern QUOTATION =
      Pattern.compile("(?s),? but found.*|\\. \\(Do not use.*|(?<=handle) .*");
  private static final Pattern NAME_WITH_VALUE = Pattern.compile("(?s)([\\w-]*)[:= ].*");

  /** Throws {@link IllegalArgumentException} with the line and the cause. */
  static JsonObject parse(String text) throws IOException {
    // JSON may be indented with tabs, and holds none elsewhere. The YAML parser refuses them.
    boolean json = text.stripLeading().startsWith("{");
    try (YAMLParser parser =
        new YAMLFactory().createParser(json ? text.replace('\t', ' ') : text)) {
      return new YamlDocument(parser).root();
    } catch (JacksonException e) {
      throw new IllegalArgumentException(explain(e, text));
    }
  }

  private JsonObject root() throws IOException {
    if (parser.nextToken() == null) {
      throw new IllegalArgumentException("the file has no options; conf/node.yaml is an example");
    }
    if (!(value("") instanceof JsonObject root)) {
      throw refusal("expected a name, a colon and a plain space, as in \"namespace: shop\"");
    }
    JsonToken next = parser.nextToken();
    if (next != null && next != JsonToken.VALUE_NULL) {
      throw refusal("a second document begins; a node file has one");
    }
    return root;
  }

  private @Nullable Object value(String path) throws IOException {
    // Jackson would give an alias's name as the value, and drop a tag.
    if (parser.isCurrentAlias() || parser.getTypeId() != null) {
      throw refusal(
          "YAML aliases and tags are not supported; write the value out, in quotes if it starts"
              + " with * or !");
    }
    return switch (parser.currentToken()) {
      case START_OBJECT -> mapping(path);
      case START_ARRAY -> list(path);
      case VALUE_NULL -> null;
      default -> parser.getText();
    };
  }

  private JsonObject mapping(String path) throws IOException {
    JsonObject mapping = new JsonObject();
    while (parser.nextToken() == JsonToken.FIELD_NAME) {
      String name = parser.currentName();
      if (mapping.containsKey(name)) {
        throw refusal(path + Text.escape(name) + " is given twice; keep one");
      }
      Matcher joined = NAME_WITH_VALUE.matcher(name);
      // {token:abc} is one name with no value, which the error for an unknown name would show.
      if (parser.nextToken() == JsonToken.VALUE_NULL && joined.matches()) {
        throw refusal(path + joined.group(1) + " needs a colon and a space before its value");
      }
      mapping.put(name, value(path + Text.escape(name) + "."));
    }
    return mapping;
  }

  private JsonArray list(String path) throws IOException {
    JsonArray list = new JsonArray();
    while (parser.nextToken() != JsonToken.END_ARRAY) {
      list.add(value(path));
    }
    return list;
  }

  private IllegalArgumentException refusal(String cause) {
    return new IllegalArgumentException(
        "line " + parser.currentTokenLocation().getLineNr() + ": " + cause);
  }

  private static String explain(JacksonException failure, String text) {
    if (failure.getCause() instanceof MarkedYAMLException marked) {
      int line = marked.getProblemMark().getLine();
      int begun = marked.getContextMark() == null ? line : marked.getContextMark().getLine();
      String cause = Text.escape(QUOTATION.matcher(marked.getProblem()).replaceFirst(""));
      String context =
          begun == line ? "" : ", " + marked.getContext() + " from line " + (begun + 1);
      String hint = hint(text.lines().skip(line).findFirst().orElse(""));
      return "line " + (line + 1) + ": " + cause + context + hint;
    }
    if (failure.getCause() instanceof ReaderException) {
      return "the file holds a control character; save it as plain text in UTF-8";
    }
    return failure.getLocation() == null
        ? "the file is nested too deeply, or is not YAML"
        : "line " + failure.getLocation().getLineNr() + ": expected a name and its value";
  }

  private static String hint(String line) {
    return line.contains("${") || line.contains("{key}")
        ? "; inside {...} or [...], put a value that has braces in quotes"
        : "";
  }
}
