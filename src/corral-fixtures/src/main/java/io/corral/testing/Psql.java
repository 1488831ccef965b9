package io.corral.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/** One session of the real {@code psql}. It ends at the first error, and with this JVM. */
public final class Psql implements AutoCloseable {
  private static final String DONE = "psql-has-answered";
  private static final String ENDED = "psql-has-ended";

  private final Process process;
  private final Writer keyboard;
  private final BlockingQueue<String> screen = new LinkedBlockingQueue<>();

  Psql(Path program, String url, String password) {
    ProcessBuilder builder =
        new ProcessBuilder(program.toString(), "-XqAtw", "-v", "ON_ERROR_STOP=1", "-d", url)
            .redirectErrorStream(true);
    builder.environment().put("PGPASSWORD", password);
    try {
      process = builder.start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    keyboard = process.outputWriter(UTF_8);
    Thread reader = new Thread(this::readScreen, "psql");
    reader.setDaemon(true);
    reader.start();
  }

  /** Types statements, each ending in a semicolon, and does not wait for them. */
  public synchronized void type(String statements) {
    try {
      keyboard.write(statements + "\n");
      keyboard.flush();
    } catch (IOException e) {
      throw new UncheckedIOException("psql has ended: " + screen, e);
    }
  }

  /** Types statements, waits for all so far, and returns what they printed: a line a row. */
  public synchronized String run(String statements) {
    type(statements + "\n\\echo " + DONE);
    List<String> lines = new ArrayList<>();
    try {
      while (true) {
        String line = screen.poll(Wait.TIMEOUT.toSeconds(), SECONDS);
        if (line == null || line.equals(ENDED)) {
          throw new IllegalStateException("psql did not finish: " + lines);
        } else if (line.equals(DONE)) {
          return String.join("\n", lines);
        }
        lines.add(line);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("interrupted", e);
    }
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }

  private void readScreen() {
    try {
      process.inputReader(UTF_8).lines().forEach(screen::add);
    } catch (UncheckedIOException closed) {
      screen.add(closed.toString());
    }
    screen.add(ENDED);
  }
}
