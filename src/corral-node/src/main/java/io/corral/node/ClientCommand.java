package io.corral.node;

import static java.util.Objects.requireNonNullElse;

import io.corral.impl.config.Durations;
import io.corral.impl.config.Sizes;
import io.corral.impl.config.Text;
import io.corral.impl.web.Access;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** A command that calls a running node, and the options that all such share. */
abstract class ClientCommand extends ReportingCommand {
  private static final String URL_VARIABLE = "CORRAL_URL";
  private static final String DEFAULT_URL = "http://127.0.0.1:8080";
  private static final int TOKEN_FILE_BYTES = (int) (4 * Sizes.KB);

  @Option(
      names = "--url",
      paramLabel = "URL",
      description =
          "Any node, with its path if it has one. Default: " + URL_VARIABLE + ", or " + DEFAULT_URL)
  @Nullable String url;

  @Option(
      names = "--token-file",
      paramLabel = "FILE",
      description =
          "A file with the node's token. Default: the token in " + NodeClient.TOKEN_VARIABLE)
  @Nullable Path tokenFile;

  @Option(
      names = "--ca-file",
      paramLabel = "FILE",
      description = "For https, the authorities to trust, as PEM. Default: the JVM's")
  @Nullable Path caFile;

  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      description = "How long to wait for each answer. Default: 30s, and 5m for warm")
  @Nullable String timeout;

  abstract Exit run(NodeClient node) throws InterruptedException;

  /** Above what a read or an invalidation can take with the default options. */
  Duration defaultTimeout() {
    return Duration.ofSeconds(30);
  }

  @Override
  final Exit run() throws InterruptedException {
    String base =
        url != null
            ? NodeClient.checkUrl("--url", url)
            : NodeClient.checkUrl(
                URL_VARIABLE, requireNonNullElse(shell().variable(URL_VARIABLE), DEFAULT_URL));
    Duration patience = timeout == null ? defaultTimeout() : duration("--timeout", timeout);
    return run(new NodeClient(base, token(), CertificateTrust.of(base, caFile), patience));
  }

  static Duration duration(String option, String text) {
    return Durations.positive(option, Durations.parse(option, text));
  }

  /** Nodes take any cache's name in a change, so a mistyped one would seem to have worked. */
  final void warnIfUndeclared(NodeClient node, String cache) throws InterruptedException {
    try {
      List<String> declared = node.status().caches();
      if (!declared.contains(cache)) {
        tell("Warning: " + undeclared(cache, declared));
      }
    } catch (CommandFailure failure) {
      tell("Warning: cannot tell whether a node declares " + cache + ": " + failure.getMessage());
    }
  }

  final void warnOfSilent(List<?> nodes) {
    nodes.forEach(node -> tell("Warning: node " + node + " did not answer, and is left out"));
  }

  static String undeclared(String cache, List<String> declared) {
    return "no node that answered declares cache " + Text.quote(cache) + "; they have " + declared;
  }

  private @Nullable String token() {
    if (tokenFile == null) {
      String token = shell().variable(NodeClient.TOKEN_VARIABLE);
      return token == null ? null : Access.checkToken(NodeClient.TOKEN_VARIABLE, token);
    }
    try {
      return Access.checkToken("the token", TextFile.read(tokenFile, TOKEN_FILE_BYTES).strip());
    } catch (IllegalArgumentException e) {
      // Without the path, which may be a token that was put in its place.
      throw new IllegalArgumentException(
          "--token-file: " + Text.reason(e).replace(tokenFile + ": ", ""), e);
    }
  }
}
