package io.corral.node;

import java.nio.file.Path;

/** Why the node of a file cannot start, in one line that holds no secret. */
final class StartFailure extends RuntimeException {
  private static final long serialVersionUID = 1L;

  StartFailure(Path file, String cause) {
    super(file + ": " + cause, null, false, false);
  }
}
