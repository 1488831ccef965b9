package io.corral.node;

import io.corral.ErrorCode;
import io.corral.impl.config.Limits;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code corral warm FILE}. */
@Command(
    name = "warm",
    description = "Fill a cache of a running node, behind its live reads.",
    footer = "%nIf the node has a token, put it in " + NodeClient.TOKEN_VARIABLE + ".")
@SuppressWarnings("NullAway.Init") // Picocli sets the fields.
final class WarmCommand implements Callable<Integer> {
  /** With the default options, so many loads end within the client's timeout even if all hang. */
  private static final int KEYS_A_CHUNK = 250;

  /** These concern some keys only, so the other chunks are still worth sending. */
  private static final Set<String> LOAD_FAILURES =
      Set.of(ErrorCode.LOAD_FAILED.name(), ErrorCode.LOAD_TIMEOUT.name());

  @Spec CommandSpec spec;

  @Parameters(paramLabel = "FILE", description = "The keys, one on each line.")
  Path file;

  @Option(
      names = "--cache",
      required = true,
      paramLabel = "NAME",
      description = "The cache to fill.")
  String cache;

  @Option(
      names = "--url",
      paramLabel = "URL",
      defaultValue = "http://127.0.0.1:8080",
      description = "The node. Default: ${DEFAULT-VALUE}")
  String url;

  @Override
  @SuppressWarnings("SystemConsoleNull") // On Java 22 to 24, a piped bar is redrawn in place.
  public Integer call() throws IOException, InterruptedException {
    String path = "/v1/caches/" + Limits.name("--cache", cache) + "/warm";
    NodeClient node = new NodeClient(url, System.getenv());
    List<String> keys = KeyFile.read(file);
    PrintWriter out = spec.commandLine().getOut();
    List<NodeClient.Refusal> failures = new ArrayList<>();
    int chunks = 0;
    try (ProgressBar progress = new ProgressBar(out, System.console() != null, keys.size())) {
      progress.show(0);
      for (int from = 0; from < keys.size(); from += KEYS_A_CHUNK, chunks++) {
        int to = Math.min(keys.size(), from + KEYS_A_CHUNK);
        try {
          node.send("POST", path, JsonObject.of("keys", keys.subList(from, to)));
        } catch (NodeClient.Refusal refusal) {
          if (!LOAD_FAILURES.contains(refusal.code())) {
            throw refusal;
          }
          failures.add(refusal);
        }
        progress.show(to);
      }
    }
    if (!failures.isEmpty()) {
      throw new IOException(
          "loads failed in "
              + failures.size()
              + " of "
              + chunks
              + " chunks, first with "
              + failures.get(0).getMessage());
    }
    out.printf(
        Locale.ROOT,
        "Warmed %,d %s of cache %s.%n",
        keys.size(),
        keys.size() == 1 ? "key" : "keys",
        cache);
    return ExitCode.OK;
  }
}
