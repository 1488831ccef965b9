package io.corral.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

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
import java.util.Comparator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A real {@code redis-server} from PATH, on a free loopback port. */
public final class RedisServer implements AutoCloseable {
  private final int port = Ports.free();
  private final Path directory;
  private final List<String> arguments;
  private final Thread reaper = new Thread(this::kill);
  private Process process;

  /** Starts it with these arguments, such as {@code --requirepass secret}. */
  public RedisServer(String... arguments) {
    this.arguments = List.of(arguments);
    try {
      directory = Files.createTempDirectory("corral-redis");
      Files.createFile(directory.resolve("redis.conf"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Runtime.getRuntime().addShutdownHook(reaper);
    start();
  }

  public int port() {
    return port;
  }

  public String url() {
    return "redis://127.0.0.1:" + port;
  }

  /** Starts it, or starts it again on the same port. */
  public void start() {
    List<String> command = new ArrayList<>();
    // A Sentinel insists on a file, to keep its state in.
    command.addAll(
        List.of(
            "redis-server",
            directory.resolve("redis.conf").toString(),
            "--bind",
            "127.0.0.1",
            "--port",
            "" + port));
    command.addAll(List.of("--save", "", "--dir", directory.toString()));
    command.addAll(arguments);
    try {
      process =
          new ProcessBuilder(command)
              .redirectErrorStream(true)
              .redirectOutput(directory.resolve("redis.log").toFile())
              .start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Await.until(() -> assertThat(answers()).as("Redis answers").isTrue());
  }

  /** Becomes a replica of another, and waits until it has that one's data. */
  public void follow(RedisServer primary) {
    call("REPLICAOF", "127.0.0.1", primary.port());
    Await.until(
        () -> assertThat(call("INFO", "replication").toString()).contains("master_link_status:up"));
  }

  public void kill() {
    process.destroyForcibly().onExit().join();
  }

  public void freeze() {
    signal("STOP");
  }

  public void thaw() {
    signal("CONT");
  }

  /**
   * Returns the reply as a string, a long, a list or null. An error is a string that starts with -.
   */
  public Object call(Object... command) {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
      socket.setSoTimeout(30_000);
      ByteArrayOutputStream request = new ByteArrayOutputStream();
      request.writeBytes(("*" + command.length + "\r\n").getBytes(UTF_8));
      for (Object word : command) {
        byte[] bytes = word instanceof byte[] raw ? raw : word.toString().getBytes(UTF_8);
        request.writeBytes(("$" + bytes.length + "\r\n").getBytes(UTF_8));
        request.writeBytes(bytes);
        request.writeBytes("\r\n".getBytes(UTF_8));
      }
      request.writeTo(socket.getOutputStream());
      return reply(new BufferedInputStream(socket.getInputStream()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** How often a command has run since the start, or since {@code CONFIG RESETSTAT}. */
  public long calls(String command) {
    Matcher stat =
        Pattern.compile("cmdstat_" + command + ":calls=(\\d+)")
            .matcher((String) call("INFO", "commandstats"));
    return stat.find() ? Long.parseLong(stat.group(1)) : 0;
  }

  @Override
  public void close() {
    kill();
    Runtime.getRuntime().removeShutdownHook(reaper);
    try (Stream<Path> files = Files.walk(directory)) {
      files.sorted(Comparator.reverseOrder()).forEach(file -> file.toFile().delete());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private boolean answers() {
    try {
      return !call("PING").toString().startsWith("-LOADING");
    } catch (UncheckedIOException e) {
      return false;
    }
  }

  private void signal(String name) {
    try {
      Process kill = new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid()).start();
      assertThat(kill.onExit().join().exitValue()).isZero();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Object reply(InputStream in) throws IOException {
    int kind = in.read();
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
    List<Object> items = new ArrayList<>();
    while (items.size() < number) {
      items.add(reply(in));
    }
    return items;
  }
}
