package io.corral.node;

import io.corral.CorralException;
import io.corral.impl.config.Text;
import io.corral.impl.web.Problem;
import io.vertx.core.json.JsonObject;
import java.nio.file.Path;

/** Why a command stops, in words that hold no secret. */
final class CommandFailure extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final Exit exit;
  private final String code;
  private final String detail;

  CommandFailure(Exit exit, String detail) {
    this(exit, exit.name(), detail, detail);
  }

  /** The node's own answer that it could not do what was asked. */
  CommandFailure(Problem problem) {
    this(
        Exit.of(problem),
        problem.code(),
        problem.detail(),
        problem.code() + ": " + problem.detail());
  }

  private CommandFailure(Exit exit, String code, String detail, String message) {
    super(message, null, false, false);
    this.exit = exit;
    this.code = code;
    this.detail = detail;
  }

  /** Why the node of a file cannot start. */
  static CommandFailure cannotStart(Path file, String cause) {
    return new CommandFailure(Exit.FAILED, file + ": " + cause);
  }

  /** As everywhere in Corral, bad input is one of the first two types. */
  static CommandFailure of(Exception failure) {
    if (failure instanceof IllegalArgumentException || failure instanceof CorralException) {
      return new CommandFailure(Exit.USAGE, Text.reason(failure));
    }
    return failure instanceof CommandFailure known
        ? known
        : new CommandFailure(Exit.FAILED, Text.reason(failure));
  }

  Exit exit() {
    return exit;
  }

  /** The node's code, or else the name of the exit status. */
  String code() {
    return code;
  }

  JsonObject toJson() {
    return JsonObject.of("code", code, "detail", detail);
  }
}
