package example.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Files whose names hold a hash of their text, so that what a name stands for never changes. */
final class Assets {
  private final Map<String, String> names = new HashMap<>();
  private final Map<String, String> texts = new HashMap<>();

  Assets(String... files) throws IOException {
    for (String file : files) {
      try (InputStream in = requireNonNull(Assets.class.getResourceAsStream("/" + file), file)) {
        byte[] bytes = in.readAllBytes();
        String name = UUID.nameUUIDFromBytes(bytes).toString().substring(24) + "-" + file;
        names.put(file, name);
        texts.put(name, new String(bytes, UTF_8));
      }
    }
  }

  String url(String file) {
    return "/assets/" + names.get(file);
  }

  @Nullable String text(String name) {
    return texts.get(name);
  }
}
