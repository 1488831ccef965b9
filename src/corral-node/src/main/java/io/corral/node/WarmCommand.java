package io.corral.node;

import io.corral.ErrorCode;
import io.corral.impl.findings.Shown;
import io.corral.node.view.ProgressBar;
import io.vertx.core.json.JsonObject;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code corral warm CACHE FILE}. */
@Command(name = "warm", description = "Fill a cache from a file of keys, behind its live reads.")
@SuppressWarnings("NullAway.Init") // Picocli sets the fields.
final class WarmCommand extends ClientCommand {
  /** With the default options, so many loads end within the timeout even if all hang. */
  private static final int KEYS_A_CHUNK = 250;

  /** These concern some keys only, so the other chunks are still worth sending. */
  private static final Set<String> LOAD_FAILURES =
      Set.of(ErrorCode.LOAD_FAILED.name(), ErrorCode.LOAD_TIMEOUT.name());

  @Parameters(index = "0", paramLabel = "CACHE", description = "The cache to fill.")
  String cache;

  @Parameters(index = "1", paramLabel = "FILE", description = "The keys, one on each line.")
  Path file;

  @Override
  Duration defaultTimeout() {
    return Duration.ofMinutes(5);
  }

  @Override
  Exit run(NodeClient node) throws InterruptedException {
    String path = NodeClient.pathOf(cache, "warm");
    List<String> keys = KeyFile.read(file);
    PrintWriter out = Shell.writer(json ? OutputStream.nullOutputStream() : shell().out());
    List<CommandFailure> failures = new ArrayList<>();
    int chunks = 0;
    try (ProgressBar progress = new ProgressBar(out, shell().terminal(), keys.size())) {
      progress.show(0);
      for (int from = 0; from < keys.size(); from += KEYS_A_CHUNK, chunks++) {
        int to = Math.min(keys.size(), from + KEYS_A_CHUNK);
        try {
          node.send("POST", path, JsonObject.of("keys", keys.subList(from, to)));
        } catch (CommandFailure failure) {
          if (!LOAD_FAILURES.contains(failure.code())) {
            throw failure;
          }
          failures.add(failure);
        }
        progress.show(to);
      }
    }
    if (!failures.isEmpty()) {
      throw new CommandFailure(
          Exit.FAILED,
          "loads failed in %s of %s chunks, first with %s"
              .formatted(failures.size(), chunks, failures.get(0).getMessage()));
    }
    return report(
        JsonObject.of("cache", cache, "warmed", keys.size()),
        "Warmed " + Shown.count(keys.size(), "key") + " of cache " + cache + ".");
  }
}
