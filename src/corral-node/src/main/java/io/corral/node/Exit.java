package io.corral.node;

import io.corral.impl.web.Problem;
import java.util.LinkedHashMap;
import java.util.Map;

/** How a command ends. Scripts rely on these numbers. */
enum Exit {
  OK(0, "Done."),
  FAILED(1, "A load, a write or a start failed, or the node file is wrong."),
  USAGE(2, "The command line, or a file that it names, is wrong. Nothing was sent."),
  ABSENT(3, "There is no such value, dead letter or missing node."),
  UNCONFIRMED(4, "Some node may still serve the old value, or have the old mode."),
  REFUSED(5, "The node refused the token, the cache or the request."),
  UNREACHABLE(6, "No node answered. A change may have been made all the same."),
  UNHEALTHY(7, "The status shows a problem."),
  OVERLOADED(8, "The node is overloaded, starting or stopping. Try again.");

  private final int status;
  private final String meaning;

  Exit(int status, String meaning) {
    this.status = status;
    this.meaning = meaning;
  }

  static Exit of(Problem problem) {
    return switch (problem.code()) {
      case "ABSENT" -> ABSENT;
      case "UNCONFIRMED" -> UNCONFIRMED;
      case "OVERLOADED" -> OVERLOADED;
      default -> problem.status() < 500 ? REFUSED : FAILED;
    };
  }

  /** For the help. */
  static Map<String, String> meanings() {
    Map<String, String> meanings = new LinkedHashMap<>();
    for (Exit exit : values()) {
      meanings.put(Integer.toString(exit.status), exit.meaning);
    }
    return meanings;
  }

  int status() {
    return status;
  }
}
