package io.corral.impl.wiring;

import static io.vertx.core.Future.succeededFuture;

import io.corral.Invalidation;
import io.corral.impl.changes.OwnStream;
import io.corral.impl.changes.Streams;
import io.corral.impl.coherence.Scopes;
import io.corral.impl.config.Limits;
import io.corral.spi.ChangeSource;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Connects a module's source of changes to the loop. */
final class SourceAttachment implements ChangeSource.Attachment {
  private final NodeLoop loop;
  private final Streams streams;
  private final Invalidations invalidations;
  private final OwnStream stream;

  SourceAttachment(
      NodeLoop loop, Streams streams, Invalidations invalidations, ChangeSource source) {
    this.loop = loop;
    this.streams = streams;
    this.invalidations = invalidations;
    this.stream =
        new OwnStream(
            Limits.name("the source's name", source.name()),
            source.maxLag().toNanos(),
            Scopes.of(source.dependents(), Map.of(), Scopes.UNKNOWN_ROWS),
            source.parts().stream().mapToLong(Scopes::ofTag).toArray(),
            () -> barrierOf(source));
    loop.execute(() -> streams.add(stream));
  }

  @Override
  public Future<@Nullable String> checkpoint() {
    return loop.call(() -> streams.checkpoint(stream.name()));
  }

  @Override
  public Future<Void> invalidate(Invalidation rows) {
    return invalidations.run(rows, Scopes.UNKNOWN_ROWS);
  }

  @Override
  public Future<Void> report(@Nullable Duration behind, String checkpoint) {
    Long asOf = behind == null ? null : loop.now() - behind.toNanos();
    return loop.call(() -> streams.report(stream, asOf, checkpoint));
  }

  @Override
  public void close() {
    loop.execute(() -> streams.remove(stream));
  }

  private Future<Void> barrierOf(ChangeSource source) {
    Promise<Void> passed = Promise.promise();
    succeededFuture(source)
        .compose(ChangeSource::barrier)
        .onComplete(ended -> loop.execute(() -> passed.handle(ended)));
    return passed.future();
  }
}
