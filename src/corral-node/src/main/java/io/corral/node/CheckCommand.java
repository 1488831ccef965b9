package io.corral.node;

import io.corral.impl.config.Text;
import io.netty.util.NetUtil;
import io.vertx.core.json.JsonObject;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code corral check FILE}. */
@Command(
    name = "check",
    description = {
      "Check a node file, without starting or contacting anything.",
      "It needs the variables and files that the node would read."
    })
@SuppressWarnings("NullAway.Init") // Picocli sets the fields.
final class CheckCommand extends ReportingCommand {
  /** Reserved for examples. It is not loopback, so the stricter rules apply to it. */
  private static final String ANY_HOST = "192.0.2.1";

  private static final Pattern HOST_NAME = Pattern.compile("[\\w.-]+");

  @Parameters(paramLabel = "FILE", description = "The node file, such as conf/node.yaml.")
  Path file;

  @Override
  Exit run() {
    List<String> names = new ArrayList<>();
    NodeFile read;
    try {
      read = NodeFile.read(file, shell().environment(), json -> replaceHostNames(json, names));
    } catch (CommandFailure failure) {
      String reason = String.valueOf(failure.getMessage());
      throw new CommandFailure(
          Exit.FAILED,
          names.isEmpty() ? reason : reason.replace(ANY_HOST, String.join(" or ", names)));
    }
    List<String> caches = List.copyOf(read.corral().getCaches().keySet());
    List<String> lines = new ArrayList<>();
    lines.add(
        file + " is valid. Caches: " + (caches.isEmpty() ? "none" : String.join(", ", caches)));
    names.forEach(name -> lines.add("The host " + name + " was not looked up."));
    return report(JsonObject.of("valid", true, "caches", caches, "notLookedUp", names), lines);
  }

  /** A node looks its hosts up, which would contact a name server. */
  private static void replaceHostNames(JsonObject json, List<String> names) {
    for (String name : List.of("http", "cluster")) {
      if (json.getValue(name) instanceof JsonObject section
          && section.getValue("host") instanceof String host
          && !NetUtil.isValidIpV4Address(host)
          && !NetUtil.isValidIpV6Address(host)) {
        if (!HOST_NAME.matcher(host).matches()) {
          throw new IllegalArgumentException(
              name + ".host is " + Text.quote(host) + "; give a name or address, without a port");
        }
        boolean local = host.equalsIgnoreCase("localhost");
        section.put("host", local ? "127.0.0.1" : ANY_HOST);
        if (!local && !names.contains(host)) {
          names.add(host);
        }
      }
    }
  }
}
