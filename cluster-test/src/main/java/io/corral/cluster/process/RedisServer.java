package io.corral.cluster.process;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A real {@code redis-server} from PATH, on a free loopback port, with a directory of its own. */
public final class RedisServer {
  private final Processes processes;
  private final int port = Ports.free();
  private final List<String> command = new ArrayList<>();
  private Child process;

  private RedisServer(Processes processes, List<String> lines, String... arguments)
      throws IOException {
    this.processes = processes;
    Path directory = Files.createDirectories(processes.directory().resolve("redis-" + port));
    command.addAll(List.of("redis-server", "" + Files.write(directory.resolve("conf"), lines)));
    command.addAll(List.of("--bind", Ports.LOOPBACK, "--port", "" + port));
    command.addAll(List.of("--save", "", "--dir", directory.toString()));
    command.addAll(List.of(arguments));
    process = launch();
  }

  /** Starts it with any further arguments, such as {@code --maxmemory 8mb}. */
  public static RedisServer start(Processes processes, String... arguments) {
    return start(processes, List.of(), arguments);
  }

  /** Starts it from a configuration file with these lines, which it may rewrite. */
  public static RedisServer start(Processes processes, List<String> lines, String... arguments) {
    try {
      return new RedisServer(processes, lines, arguments);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public Child process() {
    return process;
  }

  public int port() {
    return port;
  }

  public String url() {
    return "redis://" + Ports.LOOPBACK + ":" + port;
  }

  /** Starts one that has ended again, with the files that it left. */
  public void restart() {
    process = launch();
  }

  /** Returns the reply as {@code redis-cli} prints it, and throws if that is an error. */
  public String call(Object... words) {
    List<String> line =
        new ArrayList<>(List.of("redis-cli", "-e", "-h", Ports.LOOPBACK, "-p", "" + port));
    Stream.of(words).map(Object::toString).forEach(line::add);
    try {
      Process cli = new ProcessBuilder(line).redirectErrorStream(true).start();
      if (!cli.waitFor(Wait.TIMEOUT.toSeconds(), SECONDS)) {
        cli.destroyForcibly();
        throw new IllegalStateException(url() + " did not answer " + words[0]);
      }
      String reply = new String(cli.getInputStream().readAllBytes(), UTF_8).strip();
      if (cli.exitValue() != 0) {
        throw new IllegalStateException(url() + " refused " + words[0] + ": " + reply);
      }
      return reply;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("interrupted", e);
    }
  }

  /** A field of {@code INFO}, or the empty string if the server does not give it just now. */
  public String info(String field) {
    String info;
    try {
      info = call("INFO");
    } catch (IllegalStateException cutShort) {
      // A Sentinel disconnects all clients of a server whose role it changes.
      return "";
    }
    return info.lines()
        .filter(line -> line.startsWith(field + ":"))
        .map(line -> line.substring(field.length() + 1))
        .findFirst()
        .orElse("");
  }

  private Child launch() {
    Child started = processes.start("redis-" + port, command);
    started.awaitPort(port);
    started.await("has read its snapshot", () -> !info("loading").equals("1"));
    return started;
  }
}
