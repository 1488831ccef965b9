package io.corral.node;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.corral.impl.config.Text;
import java.util.Arrays;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;

/** The {@code corral} command. Whatever stops it is told in one line on standard error. */
@Command(
    name = "corral",
    description = "A two-tier cache: memory on each node, and Redis shared.",
    synopsisSubcommandLabel = "COMMAND",
    exitCodeListHeading = "%nExit status:%n",
    subcommands = {
      NodeCommand.class,
      CheckCommand.class,
      StatusCommand.class,
      InspectCommand.class,
      TopCommand.class,
      GetCommand.class,
      PutCommand.class,
      InvalidateCommand.class,
      BarrierCommand.class,
      ModeCommand.class,
      WarmCommand.class,
      DeadLettersCommand.class,
      RemoveSlotCommand.class,
      SavingsCommand.class
    })
public final class Main {
  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  private final Shell shell;

  private Main(Shell shell) {
    this.shell = shell;
  }

  public static void main(String[] args) {
    String encoding = System.getProperty("sun.jnu.encoding", UTF_8.name());
    int status = run(Shell.ofThisProcess(), encoding, args);
    NodeClient.endThreads();
    System.exit(status);
  }

  /** With the encoding in which the JVM has read the arguments. */
  static int run(Shell shell, String encoding, String... args) {
    Main main = new Main(shell);
    CommandLine line =
        new CommandLine(main)
            .setExpandAtFiles(false)
            .setOut(Shell.writer(shell.out()))
            .setErr(Shell.writer(shell.err()))
            .setParameterExceptionHandler(main::misused)
            .setExecutionExceptionHandler((failure, command, parsed) -> main.failed(failure));
    line.getCommandSpec().usageMessage().exitCodeList(Exit.meanings());
    for (String argument : args) {
      if (mayBeChanged(argument, encoding)) {
        shell.tell(
            "the argument "
                + Text.quote(argument)
                + " cannot be read exactly; write it in UTF-8, and set LC_ALL=C.UTF-8");
        return Exit.USAGE.status();
      }
    }
    return line.execute(args);
  }

  static Shell shellOf(CommandSpec command) {
    return ((Main) command.root().userObject()).shell;
  }

  /** The JVM decodes arguments by the locale, and silently replaces the bytes that it cannot. */
  static boolean mayBeChanged(String argument, String encoding) {
    return argument
        .chars()
        .anyMatch(unit -> unit == '\uFFFD' || (unit > 0x7F && !encoding.equals(UTF_8.name())));
  }

  private int misused(ParameterException mistake, String[] args) {
    // Picocli would repeat the token.
    boolean token = Arrays.stream(args).anyMatch(argument -> argument.matches("(?s)--token(=.*)?"));
    shell.tell(
        (token
                ? "other users can see a token in an argument; use CORRAL_TOKEN or --token-file"
                : Text.reason(mistake))
            + "; see "
            + mistake.getCommandLine().getCommandSpec().qualifiedName()
            + " --help");
    return Exit.USAGE.status();
  }

  private int failed(Exception cause) {
    CommandFailure failure = CommandFailure.of(cause);
    shell.tell(String.valueOf(failure.getMessage()));
    return failure.exit().status();
  }
}
