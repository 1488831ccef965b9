package io.corral.node;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.corral.impl.findings.Shown;
import io.vertx.core.json.JsonObject;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a command is run in. All text is written in UTF-8, with control characters escaped.
 *
 * @param terminal whether {@code out} is one
 */
record Shell(
    Map<String, String> environment,
    InputStream in,
    OutputStream out,
    OutputStream err,
    boolean terminal) {
  private static final int FILE_TYPE = 0xF000;
  private static final int CHARACTER_DEVICE = 0x2000;

  static Shell ofThisProcess() {
    // System.out would hide a full disk.
    return new Shell(
        System.getenv(),
        System.in,
        new FileOutputStream(FileDescriptor.out),
        System.err,
        writesToTerminal());
  }

  /** The console is a last resort: it is missing whenever the input is a pipe, as under xargs. */
  @SuppressWarnings("SystemConsoleNull")
  private static boolean writesToTerminal() {
    try {
      int mode = (Integer) Files.getAttribute(Path.of("/dev/stdout"), "unix:mode");
      return (mode & FILE_TYPE) == CHARACTER_DEVICE;
    } catch (IOException | UnsupportedOperationException e) {
      return System.console() != null;
    }
  }

  static PrintWriter writer(OutputStream stream) {
    return new PrintWriter(stream, true, UTF_8);
  }

  /** Null if it is unset or empty. */
  @Nullable String variable(String name) {
    String value = environment.get(name);
    return value == null || value.isEmpty() ? null : value;
  }

  void print(List<String> lines) {
    write(lines.stream().map(line -> Shown.line(line) + "\n").collect(joining()).getBytes(UTF_8));
  }

  void print(JsonObject json) {
    print(json.encodePrettily().lines().toList());
  }

  /** The very bytes, except on a terminal. */
  void printValue(byte[] value) {
    if (terminal) {
      String text = Shown.lines(new String(value, UTF_8).replace("\r\n", "\n"));
      write((text.endsWith("\n") ? text : text + "\n").getBytes(UTF_8));
    } else {
      write(value);
    }
  }

  /** One line on standard error. */
  void tell(String line) {
    writer(err).println(Shown.line(line));
  }

  private void write(byte[] bytes) {
    try {
      out.write(bytes);
      out.flush();
    } catch (IOException e) {
      throw CommandFailure.of(e);
    }
  }
}
