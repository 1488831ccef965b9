package io.corral.impl.changes;

import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.corral.CorralException;
import io.corral.ErrorCode;
import io.corral.impl.coherence.Coherence;
import io.corral.impl.coherence.Peers;
import io.corral.impl.config.Text;
import io.corral.impl.time.Loop;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The latest report of each stream. A reader sends its report to all nodes, and every node merges
 * what it knows with Redis each second. So a node learns of a stream that nobody reads any more.
 */
public final class Streams implements Peers.Receiver<StreamState, Void> {
  private static final long INTERVAL = SECONDS.toNanos(1);
  private static final long STORE_TIMEOUT = SECONDS.toNanos(1);
  private static final long CLOCK_ERROR = MILLISECONDS.toNanos(500);
  private static final int MOST = 100;

  /** The reports in Redis. */
  public interface ReportStore {
    /** Keeps those that outrank its own, and returns all that it has. */
    Future<List<StreamState>> merge(List<StreamState> reports);
  }

  /**
   * Some values, and the local time up to which the changes that concern them are invalidated.
   *
   * @param reader the node that last reported, or 0 if none follows all that this node needs
   */
  public record StreamProgress(String name, long reader, long asOf, long maxLag, long[] scopes) {
    public long lag(long now) {
      return Math.max(0, now - asOf);
    }

    public boolean isLate(long now) {
      return lag(now) > maxLag;
    }
  }

  /** With its time in this node's, which no later step of Redis's clock can move. */
  private record Heard(StreamState report, long asOf) {}

  private final Loop loop;
  private final Coherence coherence;
  private final ReportStore store;
  private final Peers<StreamState, Void> peers;
  private final Map<String, Heard> heard = new TreeMap<>();
  private final Map<String, StreamState> stored = new HashMap<>();

  /** Each with the time up to which some reader has followed all of it. */
  private final Map<OwnStream, Long> own = new LinkedHashMap<>();

  private final LagWatch watch;
  private Loop.Timer timer = Loop.Timer.NONE;
  private volatile List<StreamProgress> progress = List.of();
  private boolean stopped;

  public Streams(
      Loop loop, Coherence coherence, ReportStore store, Peers<StreamState, Void> peers) {
    this.loop = loop;
    this.coherence = coherence;
    this.store = store;
    this.peers = peers;
    this.watch = new LagWatch(loop, coherence, this::progress);
  }

  /** Succeeds once the values of a stream that is behind have had their chance to expire. */
  public Future<Void> start() {
    return keepExchanging()
        .compose(told -> loop.within(STORE_TIMEOUT, watch.check()).otherwiseEmpty());
  }

  public void stop() {
    stopped = true;
    timer.cancel();
    watch.stop();
  }

  public void add(OwnStream stream) {
    own.put(stream, loop.now());
    onChange();
  }

  public void remove(OwnStream stream) {
    own.remove(stream);
    onChange();
  }

  /** The last reader's checkpoint, if any. It fails unless this node can confirm invalidations. */
  public Future<@Nullable String> checkpoint(String name) {
    return coherence
        .barrier()
        .compose(able -> exchange())
        .map(
            told -> {
              Heard last = heard.get(name);
              return last == null || last.report.isRemoved() ? null : last.report.checkpoint();
            });
  }

  /**
   * This node is the reader, and has got so far. It succeeds once Redis has had its chance to store
   * that.
   *
   * @param asOf null if the reader has yet to reach a moment that it knows the time of
   */
  public Future<Void> report(OwnStream stream, @Nullable Long asOf, String checkpoint) {
    Heard last = heard.get(stream.name());
    long time =
        asOf != null ? asOf : last == null || last.report.isRemoved() ? loop.now() : last.asOf;
    return announce(
        new StreamState(
            stream.name(),
            last == null ? 1 : last.report.number() + 1,
            coherence.roster().self(),
            coherence.clock().toRedis(time),
            stream.maxLag(),
            stream.scopes(),
            stream.parts(),
            checkpoint));
  }

  /** Has all nodes forget a stream, so that its values live out their ttl again. */
  public Future<Void> forget(String name) {
    return exchange()
        .compose(
            told -> {
              Heard last = heard.get(name);
              if (last == null || last.report.isRemoved()) {
                return failedFuture(
                    new CorralException(
                        ErrorCode.ABSENT, "no change stream is named " + Text.quote(name)));
              }
              long[] none = new long[0];
              return announce(
                  new StreamState(name, last.report.number() + 1, 0, 0, 0, none, none, ""));
            });
  }

  @Override
  public Future<Void> receive(long sender, StreamState report) {
    merge(report);
    return succeededFuture();
  }

  /** That of each stream, and again for each that this node may read. Any thread may ask. */
  public List<StreamProgress> progress() {
    return progress;
  }

  private void onChange() {
    List<StreamProgress> all = new ArrayList<>();
    heard.forEach(
        (name, last) -> {
          StreamState report = last.report;
          if (!report.isRemoved()) {
            all.add(
                new StreamProgress(
                    name, report.reader(), last.asOf, report.maxLag(), report.scopes()));
          }
        });
    own.forEach(
        (stream, asOf) -> {
          Heard last = heard.get(stream.name());
          boolean followed = last != null && follows(last, stream);
          all.add(
              new StreamProgress(
                  stream.name(),
                  last != null && followed ? last.report.reader() : 0,
                  last != null && followed ? last.asOf : asOf,
                  stream.maxLag(),
                  stream.scopes()));
        });
    progress = List.copyOf(all);
    watch.check();
  }

  List<OwnStream> own(String name) {
    return own.keySet().stream().filter(stream -> stream.name().equals(name)).toList();
  }

  private Future<Void> announce(StreamState report) {
    merge(report);
    peers.tellAll(report);
    return exchange();
  }

  private Future<Void> keepExchanging() {
    if (stopped) {
      return succeededFuture();
    }
    timer = loop.schedule(INTERVAL, this::keepExchanging);
    return exchange();
  }

  /** It also gives back to Redis what that has lost. */
  Future<Void> exchange() {
    List<StreamState> news =
        heard.values().stream()
            .map(Heard::report)
            .filter(report -> report.outranks(stored.get(report.name())))
            .toList();
    return loop.within(STORE_TIMEOUT, store.merge(news))
        .onSuccess(
            all -> {
              stored.clear();
              all.stream().limit(MOST).forEach(report -> stored.put(report.name(), report));
              all.forEach(this::merge);
            })
        .otherwiseEmpty()
        .mapEmpty();
  }

  private void merge(StreamState report) {
    Heard last = heard.get(report.name());
    if (last == null ? heard.size() >= MOST : !report.outranks(last.report)) {
      return;
    }
    long age = loop.now() - coherence.clock().toLocal(report.asOf());
    // Its age is unknown before the first sync, or once Redis's clock has stepped back.
    Heard now =
        new Heard(report, loop.now() - (age < -CLOCK_ERROR ? report.maxLag() : Math.max(0, age)));
    heard.put(report.name(), now);
    own.replaceAll((stream, asOf) -> follows(now, stream) ? now.asOf : asOf);
    onChange();
  }

  private static boolean follows(Heard reader, OwnStream needed) {
    return reader.report.name().equals(needed.name())
        && !reader.report.isRemoved()
        && OwnStream.covers(reader.report.parts(), needed.parts());
  }
}
