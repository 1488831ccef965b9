package io.corral.node;

import io.vertx.core.json.JsonObject;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** A command that ends with a report: lines for people, or one JSON object, also if it fails. */
@Command(
    sortOptions = false,
    abbreviateSynopsis = true,
    footer = "%nThe exit statuses are in corral --help.")
@SuppressWarnings("NullAway.Init") // Picocli sets the fields.
abstract class ReportingCommand implements Callable<Integer> {
  @Spec CommandSpec spec;

  @Option(names = "--json", description = "Print one JSON object.")
  boolean json;

  abstract Exit run() throws InterruptedException;

  @Override
  public final Integer call() throws InterruptedException {
    try {
      return run().status();
    } catch (RuntimeException failure) {
      if (json) {
        shell().print(CommandFailure.of(failure).toJson());
      }
      throw failure;
    }
  }

  final Shell shell() {
    return Main.shellOf(spec);
  }

  final void tell(String line) {
    shell().tell(line);
  }

  final Exit report(JsonObject result, String line) {
    return report(result, List.of(line));
  }

  final Exit report(JsonObject result, List<String> lines) {
    if (json) {
      shell().print(result);
    } else {
      shell().print(lines);
    }
    return Exit.OK;
  }

  final CommandFailure misuse(String mistake) {
    return new CommandFailure(Exit.USAGE, mistake + "; see " + spec.qualifiedName() + " --help");
  }
}
