package io.corral.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A real {@code redis-server} from PATH, on a free loopback port. */
public final class RedisServer implements AutoCloseable {
  private final Processes processes;
  private final boolean ownsProcesses;
  private final int port = Ports.free();
  private final List<String> command = new ArrayList<>();
  private Child process;

  /** Starts one for a test, with any further arguments, such as {@code --requirepass secret}. */
  public RedisServer(String... arguments) {
    this(Processes.temporary("redis"), /* ownsProcesses= */ true, List.of(), arguments);
  }

  /** Starts one that ends with the run, and leaves its log there. */
  public RedisServer(Processes run, String... arguments) {
    this(run, List.of(), arguments);
  }

  /** The same, from a configuration file with these lines, which it may rewrite. */
  public RedisServer(Processes run, List<String> lines, String... arguments) {
    this(run, /* ownsProcesses= */ false, lines, arguments);
  }

  private RedisServer(
      Processes processes, boolean ownsProcesses, List<String> lines, String... arguments) {
    this.processes = processes;
    this.ownsProcesses = ownsProcesses;
    try {
      Path directory = Files.createDirectories(processes.directory().resolve("redis-" + port));
      command.addAll(List.of("redis-server", "" + Files.write(directory.resolve("conf"), lines)));
      command.addAll(List.of("--bind", Ports.LOOPBACK, "--port", "" + port));
      command.addAll(List.of("--save", "", "--dir", directory.toString()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    command.addAll(List.of(arguments));
    start();
  }

  public Child process() {
    return process;
  }

  public int port() {
    return port;
  }

  public String url() {
    return "redis://127.0.0.1:" + port;
  }

  /** Starts one that has ended again, on the same port and with the files that it left. */
  public void start() {
    process = processes.start("redis-" + port, command);
    process.await("answers", this::answers);
  }

  /** Becomes a replica of another, and waits until it has that one's data. */
  public void follow(RedisServer primary) {
    text("REPLICAOF", Ports.LOOPBACK, primary.port());
    process.await("follows its primary", () -> info("master_link_status").equals("up"));
  }

  /** Copies its data as a backup does, which to Redis looks like a replica. */
  public void backUp(Path file) {
    Command.run("redis-cli", "-h", Ports.LOOPBACK, "-p", "" + port, "--rdb", file.toString());
  }

  public void kill() {
    process.kill();
  }

  public void freeze() {
    process.signal("STOP");
  }

  public void thaw() {
    process.signal("CONT");
  }

  /**
   * Returns the reply as a string, a long, a list or null. An error is a string that starts with -.
   */
  public @Nullable Object call(Object... command) {
    return send(/* strict= */ false, command);
  }

  /** Returns the reply with a line for each item and nothing for null, and throws an error. */
  public String text(Object... command) {
    return textOf(send(/* strict= */ true, command));
  }

  /** A field of {@code INFO}, or the empty string if the server does not give it just now. */
  public String info(String field) {
    String info;
    try {
      info = textOf(call("INFO"));
    } catch (UncheckedIOException cutShort) {
      // A Sentinel disconnects all clients of a server whose role it changes.
      return "";
    }
    return info.lines()
        .filter(line -> line.startsWith(field + ":"))
        .map(line -> line.substring(field.length() + 1))
        .findFirst()
        .orElse("");
  }

  /** How often a command has run since the start, or since {@code CONFIG RESETSTAT}. */
  public long calls(String command) {
    Matcher stat =
        Pattern.compile("cmdstat_" + command + ":calls=(\\d+)")
            .matcher(text("INFO", "commandstats"));
    return stat.find() ? Long.parseLong(stat.group(1)) : 0;
  }

  @Override
  public void close() {
    kill();
    if (ownsProcesses) {
      processes.close();
    }
  }

  private @Nullable Object send(boolean strict, Object... command) {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
      socket.setSoTimeout((int) Wait.TIMEOUT.toMillis());
      ByteArrayOutputStream request = new ByteArrayOutputStream();
      request.writeBytes(("*" + command.length + "\r\n").getBytes(UTF_8));
      for (Object word : command) {
        byte[] bytes = word instanceof byte[] raw ? raw : word.toString().getBytes(UTF_8);
        request.writeBytes(("$" + bytes.length + "\r\n").getBytes(UTF_8));
        request.writeBytes(bytes);
        request.writeBytes("\r\n".getBytes(UTF_8));
      }
      request.writeTo(socket.getOutputStream());
      InputStream in = new BufferedInputStream(socket.getInputStream());
      int kind = in.read();
      Object reply = reply(kind, in);
      if (strict && kind == '-') {
        throw new IllegalStateException(url() + " refused " + command[0] + ": " + reply);
      }
      return reply;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private boolean answers() {
    try {
      return !textOf(call("PING")).startsWith("-LOADING");
    } catch (UncheckedIOException e) {
      return false;
    }
  }

  private static String textOf(@Nullable Object reply) {
    if (reply instanceof List<?> items) {
      return String.join("\n", items.stream().map(RedisServer::textOf).toList());
    }
    return reply == null ? "" : reply.toString().strip();
  }

  private static @Nullable Object reply(int kind, InputStream in) throws IOException {
    StringBuilder line = new StringBuilder();
    for (int next = in.read(); next != '\n'; next = in.read()) {
      if (next < 0) {
        throw new IOException("the connection closed");
      }
      line.append((char) next);
    }
    String text = line.toString().strip();
    if (kind == '+' || kind == '-') {
      return kind == '-' ? "-" + text : text;
    }
    long number = Long.parseLong(text);
    if (kind == ':' || number < 0) {
      return kind == ':' ? (Object) number : null;
    }
    if (kind == '$') {
      return new String(in.readNBytes((int) number + 2), 0, (int) number, UTF_8);
    }
    List<@Nullable Object> items = new ArrayList<>();
    while (items.size() < number) {
      items.add(reply(in.read(), in));
    }
    return items;
  }
}
