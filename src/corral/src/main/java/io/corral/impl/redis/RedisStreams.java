package io.corral.impl.redis;

import io.corral.impl.changes.StreamState;
import io.corral.impl.changes.Streams;
import io.vertx.core.Future;
import io.vertx.redis.client.Response;
import java.util.ArrayList;
import java.util.List;

/** The change streams' reports, in a hash that is merged as that of the modes is. */
final class RedisStreams implements Streams.ReportStore {
  private final Topology redis;
  private final String key;

  RedisStreams(Topology redis, String namespace) {
    this.redis = redis;
    this.key = "corral:" + namespace + ":streams";
  }

  @Override
  public Future<List<StreamState>> merge(List<StreamState> reports) {
    return RedisModes.MERGE
        .run(
            redis,
            Lane.APPEND,
            List.of(key),
            call -> reports.forEach(report -> call.arg(report.name()).arg(report.text())))
        .map(RedisStreams::read);
  }

  private static List<StreamState> read(Response pairs) {
    List<StreamState> reports = new ArrayList<>();
    for (int i = 0; i < pairs.size(); i += 2) {
      StreamState report = StreamState.parse(pairs.get(i).toString(), pairs.get(i + 1).toString());
      if (report != null) {
        reports.add(report);
      }
    }
    return reports;
  }
}
