package io.corral.cluster.history;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** One process's file of a history. It has no buffer, so kill -9 loses no event. */
public final class Journal implements AutoCloseable {
  private final OutputStream file;

  public Journal(Path history, String writer) {
    try {
      file = new FileOutputStream(history.resolve(writer + ".tsv").toFile(), true);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The events of all the journals in a directory, in no order. */
  public static List<Event> readAll(Path history) {
    List<Event> events = new ArrayList<>();
    try (DirectoryStream<Path> files = Files.newDirectoryStream(history, "*.tsv")) {
      for (Path file : files) {
        String text = Files.readString(file);
        // A writer may have been killed in the middle of its last line.
        text.substring(0, text.lastIndexOf('\n') + 1)
            .lines()
            .map(Event::parse)
            .forEach(events::add);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return events;
  }

  public synchronized void add(Event event) {
    try {
      file.write((event.line() + "\n").getBytes(UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public synchronized void close() {
    try {
      file.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
