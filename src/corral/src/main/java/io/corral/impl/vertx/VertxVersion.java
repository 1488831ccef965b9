package io.corral.impl.vertx;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.vertx.core.Vertx;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Refuses a Vert.x that is too old, before that shows as a missing class or method. */
public final class VertxVersion {
  private static final String FILE = "/META-INF/vertx/vertx-version.txt";
  private static final Pattern NUMBER = Pattern.compile("\\d+");
  private static final int[] OLDEST = {5, 0, 7};

  /** Read once, since {@code Corral.of} may be called for each request, on an event loop. */
  private static final @Nullable String FOUND = read();

  private VertxVersion() {}

  /** Throws an {@link IllegalStateException} that names both versions. */
  public static void check() {
    if (FOUND != null) {
      check(FOUND);
    }
  }

  static void check(String version) {
    int[] numbers =
        NUMBER
            .matcher(version)
            .results()
            .limit(OLDEST.length)
            .mapToInt(number -> Integer.parseInt(number.group()))
            .toArray();
    if (Arrays.compare(numbers, OLDEST) < 0) {
      throw new IllegalStateException(
          "Corral needs Vert.x 5.0.7 or later, and this is "
              + version
              + "; import a newer io.vertx:vertx-stack-depchain");
    }
  }

  private static @Nullable String read() {
    try (InputStream file = Vertx.class.getResourceAsStream(FILE)) {
      return file == null ? null : new String(file.readAllBytes(), UTF_8).strip();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
