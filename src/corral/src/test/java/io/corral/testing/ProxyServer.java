package io.corral.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A real Varnish or nginx from PATH, with the shipped configuration but for its ports and paths.
 */
public final class ProxyServer implements AutoCloseable {
  private final Process process;
  private final Thread reaper = new Thread(this::stop);

  private ProxyServer(Path directory, int port, String... command) throws IOException {
    Path log = directory.resolve("log");
    process =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile()).start();
    Runtime.getRuntime().addShutdownHook(reaper);
    Await.until(() -> assertThat(!process.isAlive() || listens(port)).isTrue());
    assertThat(process.isAlive()).as(Files.readString(log)).isTrue();
  }

  public static ProxyServer varnish(Path directory, int port, int backend) throws IOException {
    Files.copy(
        Path.of("conf/corral.vcl"),
        directory.resolve("corral.vcl"),
        StandardCopyOption.REPLACE_EXISTING);
    Path vcl =
        Files.writeString(
            directory.resolve("varnish.vcl"),
            Files.readString(Path.of("conf/varnish.vcl")).replace("8080", "" + backend));
    return new ProxyServer(
        directory,
        port,
        "varnishd",
        "-j",
        "none",
        "-F",
        "-a",
        "127.0.0.1:" + port,
        "-T",
        "none",
        "-f",
        vcl.toString(),
        "-n",
        directory.resolve("state").toString(),
        "-s",
        "malloc,16m");
  }

  public static ProxyServer nginx(Path directory, int port, int backend) throws IOException {
    String site =
        Files.readString(Path.of("conf/nginx.conf"))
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
    return new ProxyServer(
        directory, port, "nginx", "-e", "stderr", "-p", directory + "/", "-c", file.toString());
  }

  @Override
  public void close() {
    stop();
    Runtime.getRuntime().removeShutdownHook(reaper);
  }

  private void stop() {
    List<ProcessHandle> all =
        Stream.concat(Stream.of(process.toHandle()), process.descendants()).toList();
    all.forEach(ProcessHandle::destroyForcibly);
    process.onExit().join();
  }

  private static boolean listens(int port) {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
      return socket.isConnected();
    } catch (IOException e) {
      return false;
    }
  }
}
