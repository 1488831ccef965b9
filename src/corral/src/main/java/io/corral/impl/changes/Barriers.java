package io.corral.impl.changes;

import static io.vertx.core.Future.failedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.corral.CorralException;
import io.corral.ErrorCode;
import io.corral.impl.coherence.Peers;
import io.corral.impl.config.Durations;
import io.corral.impl.time.Loop;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Rule 32: has the reader of each stream show that it has invalidated all that was committed before
 * a call. A node has one such question under way, and the callers who come meanwhile share the
 * next.
 */
public final class Barriers implements Peers.Receiver<Barriers.Passage, Boolean> {
  private static final long BETWEEN_ATTEMPTS = MILLISECONDS.toNanos(250);

  /** The question to a reader, with the parts that the asker needs it to follow. */
  public record Passage(String stream, long[] parts) {}

  private final Loop loop;
  private final long self;
  private final Streams streams;
  private final Peers<Passage, Boolean> peers;
  private final long timeout;
  private @Nullable Promise<Void> next;
  private boolean asking;
  private boolean stopped;

  public Barriers(
      Loop loop, long self, Streams streams, Peers<Passage, Boolean> peers, long timeout) {
    this.loop = loop;
    this.self = self;
    this.streams = streams;
    this.peers = peers;
    this.timeout = timeout;
  }

  public Future<Void> await() {
    // One may have begun just now.
    return streams.progress().isEmpty() ? streams.exchange().compose(told -> join()) : join();
  }

  private Future<Void> join() {
    if (streams.progress().isEmpty()) {
      return failedFuture(
          new CorralException(
              ErrorCode.UNCONFIRMED,
              "a barrier needs a change stream, and this node knows of none"));
    }
    // Never the one under way: its reader may have set its marker before this caller committed.
    Promise<Void> turn = next == null ? Promise.promise() : next;
    next = turn;
    askForNext();
    return loop.within(timeout, turn.future())
        .recover(
            late ->
                failedFuture(
                    new CorralException(
                        ErrorCode.UNCONFIRMED,
                        "the change stream has not passed the barrier in %s; status says why"
                            .formatted(Durations.format(timeout)))));
  }

  public void stop() {
    stopped = true;
  }

  @Override
  public Future<Boolean> receive(long sender, Passage passage) {
    List<Future<Void>> own =
        streams.own(passage.stream()).stream()
            .filter(stream -> OwnStream.covers(stream.parts(), passage.parts()))
            .map(stream -> stream.barrier().get())
            .toList();
    return own.isEmpty()
        ? failedFuture("this node does not follow all that is asked for")
        : Future.any(own).map(true);
  }

  private void askForNext() {
    Promise<Void> turn = next;
    if (asking || turn == null) {
      return;
    }
    asking = true;
    next = null;
    long deadline = loop.now() + timeout;
    List<String> names =
        streams.progress().stream().map(Streams.StreamProgress::name).distinct().toList();
    Future<?> passed =
        names.isEmpty()
            ? failedFuture("the stream has been removed")
            : Future.join(names.stream().map(name -> new Inquiry(name, deadline).begin()).toList());
    passed.onComplete(
        ended -> {
          asking = false;
          turn.complete(null, ended.cause());
          askForNext();
        });
  }

  /** Asks again and again, since the reader may change. Any one answer will do. */
  private final class Inquiry {
    private final String name;
    private final long deadline;
    private final Promise<Void> passed = Promise.promise();
    private Loop.Timer again = Loop.Timer.NONE;

    Inquiry(String name, long deadline) {
      this.name = name;
      this.deadline = deadline;
    }

    Future<Void> begin() {
      attempt();
      return passed.future().andThen(ended -> again.cancel());
    }

    private void attempt() {
      if (stopped || loop.now() >= deadline) {
        passed.tryFail("no reader has answered");
        return;
      }
      again = loop.schedule(BETWEEN_ATTEMPTS, this::attempt);
      long[] needed =
          streams.own(name).stream().flatMapToLong(own -> Arrays.stream(own.parts())).toArray();
      Passage passage = new Passage(name, needed);
      long reader =
          streams.progress().stream()
              .filter(stream -> stream.name().equals(name))
              .mapToLong(Streams.StreamProgress::reader)
              .findFirst()
              .orElse(0);
      (reader == 0 || reader == self ? receive(self, passage) : peers.ask(reader, passage))
          .onSuccess(yes -> passed.tryComplete());
    }
  }
}
