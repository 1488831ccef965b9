package io.corral.node;

import io.corral.impl.config.Text;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;

/** The {@code corral} command. Whatever stops it is told in one line on standard error. */
@Command(
    name = "corral",
    description = "A two-tier cache for Vert.x clusters.",
    synopsisSubcommandLabel = "COMMAND",
    subcommands = {NodeCommand.class, WarmCommand.class})
public final class Main {
  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  private Main() {}

  public static void main(String[] args) {
    Logging.install();
    System.exit(
        new CommandLine(new Main())
            .setExpandAtFiles(false)
            .setParameterExceptionHandler((mistake, given) -> misused(mistake))
            .setExecutionExceptionHandler((failure, command, parsed) -> failed(failure))
            .execute(args));
  }

  private static int misused(ParameterException mistake) {
    String command = mistake.getCommandLine().getCommandSpec().qualifiedName();
    System.err.println(Text.reason(mistake) + "; see " + command + " --help");
    return ExitCode.USAGE;
  }

  private static int failed(Exception failure) {
    System.err.println(
        failure instanceof StartFailure ? failure.getMessage() : Text.reason(failure));
    return ExitCode.SOFTWARE;
  }
}
