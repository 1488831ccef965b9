package io.corral.impl.findings;

import io.corral.impl.config.Fields;
import io.vertx.core.json.JsonObject;
import org.jspecify.annotations.Nullable;

/**
 * One thing that an operator should know, in the words of both the page and the command line.
 *
 * @param summary what is the matter, as a clause
 * @param cause the last error, or the figures
 * @param advice what follows from it, or what to do, in sentences
 * @param missingNode the id to dismiss, if it is about a missing node
 */
record Finding(
    Level level,
    String summary,
    @Nullable String cause,
    String advice,
    @Nullable String missingNode) {

  /** The worst first. */
  enum Level {
    /** It keeps Corral from working as it should. */
    PROBLEM,
    /** It needs a look, but was chosen or holds nothing up. */
    WARNING,
    /** It is over, and explains the figures. */
    INFO
  }

  String line() {
    return Shown.line(cause == null ? summary : summary + ": " + cause);
  }

  JsonObject toJson() {
    JsonObject json =
        JsonObject.of(
            "level", Fields.spelling(level), "summary", summary, "cause", cause, "advice", advice);
    return missingNode == null ? json : json.put("missingNode", missingNode);
  }
}
