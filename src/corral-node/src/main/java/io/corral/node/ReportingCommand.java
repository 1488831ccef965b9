package io.corral.node;

import io.vertx.core.json.JsonObject;
import java.io.IOException;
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

  abstract Exit run() throws IOException, InterruptedException;

  @Override
  public final Integer call() throws IOException, InterruptedException {
    try {
      return run().status();
    } catch (IOException | RuntimeException failure) {
      if (json) {
        shell().print(CommandFailure.of(failure).toJson());
      }
      throw failure;
    }
  }

  final Shell shell() {
    return Main.shellOf(spec);
  }

  final Exit report(JsonObject result, List<String> lines) throws IOException {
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
