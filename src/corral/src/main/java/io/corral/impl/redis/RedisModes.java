package io.corral.impl.redis;

import io.corral.Mode;
import io.corral.impl.mode.ModeTable;
import io.corral.impl.mode.Modes;
import io.vertx.core.Future;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The off switch in a hash of its own, which no new epoch clears. */
final class RedisModes implements Modes.Store {
  static final Script MERGE = Script.load("modes.lua");
  private static final Pattern SETTING =
      Pattern.compile("1:(\\p{XDigit}{16}):(\\p{XDigit}{16}):(NORMAL|NO_ELECTION|BYPASS)");

  private final Topology redis;
  private final String key;

  RedisModes(Topology redis, String namespace) {
    this.redis = redis;
    this.key = "corral:" + namespace + ":modes";
  }

  @Override
  public Future<ModeTable> merge(ModeTable table) {
    return MERGE
        .run(redis, Lane.APPEND, List.of(key), call -> write(table, call))
        .map(RedisModes::read);
  }

  private static void write(ModeTable table, Request call) {
    table
        .byCache()
        .forEach(
            (cache, setting) ->
                call.arg(cache)
                    .arg(
                        String.format(
                            "1:%016x:%016x:%s",
                            setting.counter(), setting.node(), setting.mode())));
  }

  private static ModeTable read(Response pairs) {
    Map<String, ModeTable.Setting> byCache = new HashMap<>();
    for (int i = 0; i < pairs.size(); i += 2) {
      Matcher parts = SETTING.matcher(pairs.get(i + 1).toString());
      if (parts.matches()) {
        byCache.put(
            pairs.get(i).toString(),
            new ModeTable.Setting(
                HexFormat.fromHexDigitsToLong(parts.group(1)),
                HexFormat.fromHexDigitsToLong(parts.group(2)),
                Mode.valueOf(parts.group(3))));
      }
    }
    return new ModeTable(byCache);
  }
}
