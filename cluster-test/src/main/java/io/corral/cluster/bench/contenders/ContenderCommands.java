package io.corral.cluster.bench.contenders;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.corral.cluster.bench.contenders.Client.Cache;
import io.corral.cluster.bench.harness.JvmAddresses;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import one.profiler.AsyncProfiler;

/** What a measured JVM can be told to do. Each command has a cache, numbers and keys. */
final class ContenderCommands {
  private static final long TIMEOUT_SECONDS = 100;

  /** A key that is still old this long after its turn to be invalidated is given up. */
  private static final long WATCH_MICROS = 1_000_000;

  private final Contender contender;
  private final long startMicros;
  private volatile Client client;
  private final TimedOrigin origin = new TimedOrigin();
  private final Map<String, Cache> caches = new ConcurrentHashMap<>();

  ContenderCommands(Contender contender, JvmAddresses place) {
    long begun = Moment.now();
    this.contender = contender;
    this.client = contender.connect(place);
    this.startMicros = Moment.now() - begun;
  }

  long[] run(String command, String name, long[] numbers, String[] keys) {
    switch (command) {
      case "awaitPeers" -> client.awaitPeers((int) numbers[0]);
      case "open" -> {
        origin.serve(Shape.valueOf(keys[0]));
        caches.put(name, client.open(name, numbers[0] != 0, origin));
      }
      case "move" -> client = contender.connect(JvmAddresses.parse(keys[0]));
      case "discard" -> requireNonNull(caches.remove(name)).discard();
      case "origin" -> origin.set((int) numbers[0], numbers[1]);
      case "hold" -> origin.hold();
      case "release" -> origin.release();
      case "profiler" -> tellProfiler(keys[0]);
      case "loads" -> {
        return new long[] {origin.loads()};
      }
      case "start" -> {
        return new long[] {startMicros};
      }
      case "busy" -> {
        return ProcessorTime.micros();
      }
      default -> {
        return run(command, requireNonNull(caches.get(name), name), numbers, keys);
      }
    }
    return new long[0];
  }

  private long[] run(String command, Cache cache, long[] numbers, String[] keys) {
    return switch (command) {
      case "read" -> read(cache, keys, (int) numbers[0], numbers[1]);
      case "readOnThreads" -> readOnThreads(cache, keys, numbers[0]);
      case "cycle" -> cycle(cache, keys, (int) numbers[0], numbers[1], (int) numbers[2]);
      case "revisions" -> Stream.of(keys).mapToLong(key -> revision(cache, key)).toArray();
      case "invalidate" -> invalidate(cache, keys);
      case "invalidateAt" -> invalidateAt(cache, keys, numbers[0], numbers[1]);
      case "watch" -> watch(cache, keys, numbers[0], numbers[1]);
      default -> throw new IllegalArgumentException("no such command: " + command);
    };
  }

  static <T> T result(CompletableFuture<T> future) {
    return future.orTimeout(TIMEOUT_SECONDS, SECONDS).join();
  }

  /** Reads each key once from that moment on, and gives the moment of the last answer. */
  private long[] read(Cache cache, String[] keys, int count, long moment) {
    CycleReaders callers = new CycleReaders(cache, keys, keys.length, origin);
    Moment.await(moment);
    return new long[] {result(callers.start(client, count, 1))[1]};
  }

  /** Reads each key at that moment, on a thread of its own. */
  private long[] readOnThreads(Cache cache, String[] keys, long moment) {
    List<CompletableFuture<Integer>> reads =
        Stream.of(keys)
            .map(
                key ->
                    CompletableFuture.supplyAsync(
                        () -> {
                          Moment.await(moment);
                          return revision(cache, key);
                        },
                        read -> new Thread(read).start()))
            .toList();
    return reads.stream().mapToLong(ContenderCommands::result).toArray();
  }

  /** Reads round and round, and gives the answers and the microseconds that they took. */
  private long[] cycle(Cache cache, String[] keys, int count, long micros, int eventLoops) {
    CycleReaders callers = new CycleReaders(cache, keys, Integer.MAX_VALUE, origin);
    long start = Moment.now();
    CompletableFuture<long[]> run = callers.start(client, count, eventLoops);
    Moment.await(start + micros);
    callers.stop();
    long[] end = result(run);
    return new long[] {end[0], end[1] - start};
  }

  /** Invalidates one key after another, and gives the nanoseconds of each. */
  private long[] invalidate(Cache cache, String[] keys) {
    CompletableFuture<long[]> done = new CompletableFuture<>();
    client.start(0, () -> invalidateFrom(0, cache, keys, new long[keys.length], done));
    return result(done);
  }

  private static void invalidateFrom(
      int at, Cache cache, String[] keys, long[] nanos, CompletableFuture<long[]> done) {
    if (at == keys.length) {
      done.complete(nanos);
      return;
    }
    long start = System.nanoTime();
    cache.invalidate(
        keys[at],
        (nothing, failure) -> {
          nanos[at] = System.nanoTime() - start;
          if (failure == null) {
            invalidateFrom(at + 1, cache, keys, nanos, done);
          } else {
            done.completeExceptionally(failure);
          }
        });
  }

  /** Invalidates the keys at a steady pace, and gives the moment at which each call succeeded. */
  private static long[] invalidateAt(Cache cache, String[] keys, long first, long pace) {
    long[] moments = new long[keys.length];
    for (int i = 0; i < keys.length; i++) {
      Moment.await(first + i * pace);
      CompletableFuture<Long> done = new CompletableFuture<>();
      cache.invalidate(
          keys[i],
          (nothing, failure) -> {
            if (failure == null) {
              done.complete(Moment.now());
            } else {
              done.completeExceptionally(failure);
            }
          });
      moments[i] = result(done);
    }
    return moments;
  }

  /** Reads each key until it is new, and gives the moment at which its last old read began. */
  private long[] watch(Cache cache, String[] keys, long first, long pace) {
    long[] moments = new long[keys.length];
    for (int i = 0; i < keys.length; i++) {
      long turn = first + i * pace;
      Moment.await(turn);
      for (long began = Moment.now();
          revision(cache, keys[i]) != origin.revision();
          began = Moment.now()) {
        moments[i] = began;
        if (began > turn + WATCH_MICROS) {
          break;
        }
      }
    }
    return moments;
  }

  private static void tellProfiler(String command) {
    try {
      AsyncProfiler.getInstance().execute(command);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private int revision(Cache cache, String key) {
    CompletableFuture<Integer> answer = new CompletableFuture<>();
    cache.get(
        key,
        (item, failure) -> {
          int revision = origin.shape().revisionOf(item, key);
          if (revision == Shape.WRONG) {
            answer.completeExceptionally(new WrongAnswer(key, item, failure));
          } else {
            answer.complete(revision);
          }
        });
    return result(answer);
  }
}
