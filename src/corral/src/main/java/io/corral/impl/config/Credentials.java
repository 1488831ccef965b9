package io.corral.impl.config;

import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Masks credentials in errors. Corral's own messages hold none, but those of a loader, a writer or
 * an edge are the application's, and a driver may quote its connection string.
 */
public final class Credentials {
  private static final Set<String> ERRORS = Set.of("error", "trouble");

  /** In each, what follows the first group is the secret. */
  private static final List<Pattern> FORMS =
      List.of(
          // A URL's user and password, or what may be their start where the message was cut.
          Pattern.compile("(://)(?:[^\\s/]*(?=@)|[^\\s/]*:\\S*(?=\\.\\.\\.$))"),
          // A URL's query.
          Pattern.compile("(://[^\\s?]*\\?)[^\\s\"']+"),
          Pattern.compile("(\\b(?:Bearer|Basic) )[\\w.~+/=-]{8,}"),
          Pattern.compile(
              "(?i)((?:password|passwd|pwd|secret|token|(?:api|access)[_-]?key)"
                  + "(?:\\s*=\\s*|\"\\s*:\\s*|: ))(?:\"[^\"]*\"?|'[^']*'?|[^\\s;&,}]+)"));

  private Credentials() {}

  /** Changes the report in place, and returns it. */
  public static JsonObject maskErrors(JsonObject report) {
    for (Map.Entry<String, Object> field : report) {
      if (field.getValue() instanceof String text && ERRORS.contains(field.getKey())) {
        report.put(field.getKey(), mask(text));
      } else {
        maskWithin(field.getValue());
      }
    }
    return report;
  }

  public static String mask(String message) {
    String masked = message;
    for (Pattern form : FORMS) {
      masked = form.matcher(masked).replaceAll("$1***");
    }
    return masked;
  }

  private static void maskWithin(@Nullable Object part) {
    if (part instanceof JsonObject object) {
      maskErrors(object);
    } else if (part instanceof JsonArray array) {
      array.forEach(Credentials::maskWithin);
    }
  }
}
