package io.corral.cluster.workload;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.vertx.core.json.Json;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.LineNumberReader;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;

/** Reads a file of {@code get KEY} lines, gzipped or not. */
public final class Trace {
  /** A byte order mark can start any line of files that were joined. */
  private static final Pattern LINE =
      Pattern.compile("(?iU)\\uFEFF?\\s*(?:get\\s+([^\\s\\p{Cc}\\uFFFD]+)\\s*)?");

  private static final int LONGEST_KEY = 1_024;
  private static final int LONGEST_QUOTE = 60;

  private Trace() {}

  /** Returns the keys in order, or throws a message that names the file and the line. */
  public static List<String> read(Path file) {
    List<String> keys = new ArrayList<>();
    try (InputStream bytes = new BufferedInputStream(Files.newInputStream(file));
        LineNumberReader lines = new LineNumberReader(new InputStreamReader(unzip(bytes), UTF_8))) {
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        Matcher parts = LINE.matcher(line);
        if (!parts.matches()) {
          throw badLine(file, lines, "is " + quote(line) + "; write get KEY, in UTF-8");
        }
        String key = parts.group(1);
        if (key != null) {
          int size = key.getBytes(UTF_8).length;
          if (size > LONGEST_KEY) {
            throw badLine(file, lines, "has a key of " + size + " bytes; the most is 1,024");
          }
          keys.add(key);
        }
      }
    } catch (NoSuchFileException e) {
      throw new IllegalArgumentException(file + " does not exist", e);
    } catch (IOException e) {
      throw new IllegalArgumentException("cannot read " + file + ": " + e.getMessage(), e);
    }
    if (keys.isEmpty()) {
      throw new IllegalArgumentException(file + " has no reads; write one get KEY a line");
    }
    return keys;
  }

  private static InputStream unzip(InputStream bytes) throws IOException {
    bytes.mark(2);
    int magic = bytes.read() | bytes.read() << 8;
    bytes.reset();
    return magic == GZIPInputStream.GZIP_MAGIC ? new GZIPInputStream(bytes) : bytes;
  }

  private static IllegalArgumentException badLine(Path file, LineNumberReader at, String fault) {
    return new IllegalArgumentException(file + ": line " + at.getLineNumber() + " " + fault);
  }

  private static String quote(String line) {
    return Json.encode(
        line.length() > LONGEST_QUOTE ? line.substring(0, LONGEST_QUOTE) + "..." : line);
  }
}
