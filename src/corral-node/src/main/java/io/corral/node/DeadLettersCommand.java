package io.corral.node;

import static io.corral.impl.findings.Replies.objects;
import static java.util.stream.Collectors.joining;

import io.corral.impl.config.Limits;
import io.corral.impl.config.Text;
import io.corral.impl.config.UrlTemplate;
import io.corral.impl.findings.Shown;
import io.corral.impl.request.Requests;
import io.corral.node.view.Table;
import io.vertx.core.json.Json;
import io.vertx.core.json.JsonObject;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code corral dead-letters list|retry|discard CACHE}. */
@Command(
    name = "dead-letters",
    description = "List, retry or discard queued writes that the origin has rejected.",
    synopsisSubcommandLabel = "COMMAND",
    subcommands = {
      DeadLettersCommand.Listing.class,
      DeadLettersCommand.Retry.class,
      DeadLettersCommand.Discard.class
    })
final class DeadLettersCommand {
  private static final String PART = "dead-letters";

  private DeadLettersCommand() {}

  @Command(name = "list", description = "Show them, the oldest first.")
  @SuppressWarnings("NullAway.Init") // Picocli sets the fields.
  static final class Listing extends ClientCommand {
    @Parameters(paramLabel = "CACHE", description = "The cache.")
    String cache;

    @Option(
        names = "--limit",
        paramLabel = "N",
        description = "The most to show. Default: ${DEFAULT-VALUE}")
    int limit = 100;

    @Override
    Exit run(NodeClient node) throws InterruptedException {
      Limits.between("--limit", limit, 1, 1_000_000);
      List<JsonObject> found = fetchPastLimit(node);
      boolean more = found.size() > limit;
      List<JsonObject> letters = more ? found.subList(0, limit) : found;
      if (more) {
        tell("There are more than " + limit + "; raise --limit to see them");
      }
      return report(
          JsonObject.of("deadLetters", letters, "more", more),
          letters.isEmpty() ? List.of("Cache " + cache + " has no dead letters.") : table(letters));
    }

    private List<JsonObject> fetchPastLimit(NodeClient node) throws InterruptedException {
      List<JsonObject> letters = new ArrayList<>();
      String path = NodeClient.pathOf(cache, PART);
      String query = "";
      while (letters.size() <= limit) {
        List<JsonObject> page =
            objects(node.ask("GET", path + query, "deadLetters"), "deadLetters");
        if (page.isEmpty()) {
          break;
        }
        letters.addAll(page);
        query = "?after=" + UrlTemplate.encode(page.get(page.size() - 1).getString("cursor"));
      }
      return letters;
    }

    private static List<String> table(List<JsonObject> letters) {
      Table table = new Table("REJECTED", "KEY", "REASON", "VALUE");
      for (JsonObject letter : letters) {
        table.row(
            letter.getString("rejectedAt"),
            Shown.name(letter.getString("key")),
            letter.getString("reason"),
            letter.getBoolean("removed")
                ? "(removed)"
                : Text.escape(Json.encode(letter.getValue("value"))));
      }
      return table.lines();
    }
  }

  @Command(name = "retry", description = "Queue them again.")
  static final class Retry extends Settling {
    Retry() {
      super("POST", "retried");
    }
  }

  @Command(
      name = "discard",
      description = "Drop them for good, so that reads return the origin's values again.")
  static final class Discard extends Settling {
    Discard() {
      super("DELETE", "discarded");
    }
  }

  @SuppressWarnings("NullAway.Init") // Picocli sets the fields.
  abstract static class Settling extends ClientCommand {
    @Parameters(index = "0", paramLabel = "CACHE", description = "The cache.")
    String cache;

    @Parameters(
        index = "1..*",
        paramLabel = "KEY",
        description = "The letters' keys; after --, if one starts with -.")
    List<String> keys = new ArrayList<>();

    @Option(names = "--all", description = "Every dead letter of CACHE.")
    boolean all;

    private final String method;
    private final String done;

    Settling(String method, String done) {
      this.method = method;
      this.done = done;
    }

    @Override
    final Exit run(NodeClient node) throws InterruptedException {
      if (all == !keys.isEmpty()) {
        throw misuse("give either KEY or --all");
      }
      long count = all ? node.ask(method, NodeClient.pathOf(cache, PART), done).getLong(done) : 0;
      List<String> absent = new ArrayList<>();
      for (String key : Requests.keys(keys, Limits.KEYS_A_READ)) {
        if (node.ask(method, NodeClient.pathOf(cache, PART, key), done).getLong(done) > 0) {
          count++;
        } else {
          absent.add(key);
        }
      }
      report(
          JsonObject.of(done, count, "absent", absent),
          Shown.count(count, "dead letter") + " " + done + ".");
      if (absent.isEmpty()) {
        return Exit.OK;
      }
      String named = absent.stream().map(Shown::name).collect(joining(", "));
      tell("cache " + cache + " has no dead letter of " + named);
      return Exit.ABSENT;
    }
  }
}
