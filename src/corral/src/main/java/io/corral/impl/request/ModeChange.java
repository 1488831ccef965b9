package io.corral.impl.request;

import io.corral.Mode;
import io.vertx.core.json.JsonObject;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A request to throw the off switch.
 *
 * @param cache null for all caches
 */
public record ModeChange(@Nullable String cache, Mode mode) {

  /** Reads {@code {mode, cache}}. */
  public static ModeChange of(JsonObject json) {
    List<Mode> mode = new ArrayList<>(1);
    Requests.read(
        json,
        fields ->
            fields
                .choice("mode", Mode.class, mode::add)
                .string("cache", Requests::cacheName)
                .require("mode"));
    return new ModeChange(json.getString("cache"), mode.get(0));
  }
}
