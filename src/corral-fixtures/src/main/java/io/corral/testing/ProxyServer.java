package io.corral.testing;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A real Varnish or nginx from PATH, with the shipped configuration but for its ports and paths.
 */
public final class ProxyServer implements AutoCloseable {
  private final Processes processes = Processes.temporary("proxy");

  private ProxyServer() {}

  /** Starts a Varnish in a run, from a file that can include those of {@code conf}. */
  public static Child varnish(Processes run, int port, Path vcl, String... arguments) {
    List<String> command = new ArrayList<>(List.of("varnishd", "-j", "none", "-F", "-T", "none"));
    command.addAll(List.of("-a", Ports.LOOPBACK + ":" + port, "-s", "malloc,128m", "-l", "4m"));
    command.addAll(List.of("-f", "" + vcl, "-p", "vcl_path=" + Checkout.resolve("conf")));
    command.addAll(List.of("-n", "" + run.directory().resolve("varnish")));
    command.addAll(List.of(arguments));
    Child varnish = run.start("varnish", command);
    // Its manager then waits for the process that does the work.
    run.beforeKilling(() -> varnish.endWith("TERM"));
    varnish.awaitPort(port);
    return varnish;
  }

  public static ProxyServer varnish(Path directory, int port, int backend) throws IOException {
    Files.copy(
        Checkout.resolve("conf/corral.vcl"),
        directory.resolve("corral.vcl"),
        StandardCopyOption.REPLACE_EXISTING);
    Path vcl =
        Files.writeString(
            directory.resolve("varnish.vcl"),
            Files.readString(Checkout.resolve("conf/varnish.vcl")).replace("8080", "" + backend));
    ProxyServer server = new ProxyServer();
    varnish(server.processes, port, vcl);
    return server;
  }

  public static ProxyServer nginx(Path directory, int port, int backend) throws IOException {
    String site =
        Files.readString(Checkout.resolve("conf/nginx.conf"))
            .replace("8080", "" + backend)
            .replace("8088", "" + port)
            .replace("/var/lib/nginx/corral", "cache");
    String temporary =
        Stream.of("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
            .map(use -> use + "_temp_path " + use + ";")
            .collect(Collectors.joining());
    Path file =
        Files.writeString(
            directory.resolve("nginx.conf"),
            "daemon off; master_process off; pid pid; user %s; events {} http { access_log off; %s\n%s}"
                .formatted(System.getProperty("user.name"), temporary, site));
    ProxyServer server = new ProxyServer();
    List<String> command = List.of("nginx", "-e", "stderr", "-p", directory + "/", "-c", "" + file);
    server.processes.start("nginx", command).awaitPort(port);
    return server;
  }

  @Override
  public void close() {
    processes.close();
  }
}
